//! The page and the package, as static files.

use std::path::PathBuf;
use std::sync::Arc;

use axum::handler::HandlerWithoutStateExt;
use axum::http::StatusCode;
use axum::{Router, middleware};
use tower_http::services::ServeDir;

use super::compression;
use super::error::Refusal;

pub enum Site {
    Folder(PathBuf),
    #[cfg(feature = "page")]
    BuiltIn,
    None,
}

impl Site {
    pub fn new(folder: Option<PathBuf>) -> anyhow::Result<Self> {
        match folder {
            Some(folder) if folder.join("index.html").is_file() => Ok(Self::Folder(folder)),
            Some(folder) => anyhow::bail!("{} has no index.html", folder.display()),
            #[cfg(feature = "page")]
            None => Ok(Self::BuiltIn),
            #[cfg(not(feature = "page"))]
            None => Ok(Self::None),
        }
    }

    /// The page's markup.
    pub fn index(&self) -> Option<String> {
        match self {
            Self::Folder(folder) => std::fs::read_to_string(folder.join("index.html")).ok(),
            #[cfg(feature = "page")]
            Self::BuiltIn => String::from_utf8(built_in::Files::get("index.html")?.data.into()).ok(),
            Self::None => None,
        }
    }

    pub fn routes(self) -> Router {
        let routes = match self {
            Self::Folder(folder) => {
                Router::new().fallback_service(ServeDir::new(folder).fallback(not_found.into_service()))
            }
            #[cfg(feature = "page")]
            Self::BuiltIn => Router::new().fallback(built_in::file),
            Self::None => Router::new().fallback(not_found),
        };
        routes.layer(middleware::from_fn_with_state(Arc::default(), compression::serve))
    }
}

async fn not_found() -> Refusal {
    let routes = "/claim/detailed, /claim/niceonly, /claim/validate, /submit, /results, /leaderboard, /progress, /status, /ping and /quantus/info";
    Refusal::new(StatusCode::NOT_FOUND, format!("There is nothing here. The API has {routes}."))
}

#[cfg(feature = "page")]
mod built_in {
    use axum::http::{Uri, header};
    use axum::response::{IntoResponse, Response};

    #[derive(rust_embed::Embed)]
    #[folder = "../../dist"]
    pub struct Files;

    pub async fn file(uri: Uri) -> Response {
        let path = uri.path().trim_start_matches('/');
        match Files::get(if path.is_empty() { "index.html" } else { path }) {
            Some(file) => ([(header::CONTENT_TYPE, file.metadata.mimetype())], file.data).into_response(),
            None => super::not_found().await.into_response(),
        }
    }
}

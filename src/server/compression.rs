//! Compresses each of the site's files once, and lets a browser keep its copy.

use std::collections::HashMap;
use std::io::Write;
use std::sync::{Arc, Mutex};

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use flate2::write::GzEncoder;
use ring::digest::{SHA256, digest};
use tokio::sync::OnceCell;

use super::error::Refusal;
use super::lock;

const MAX_FILES: usize = 64;
const MAX_FILE_BYTES: usize = 8 << 20;

/// By path, and by the headers that change when the file does.
#[derive(Default)]
pub struct Files(Mutex<HashMap<Version, Arc<OnceCell<File>>>>);
type Version = (String, [Option<HeaderValue>; 3]);

struct File {
    tag: String,
    plain: Bytes,
    gzipped: Bytes,
}

pub async fn serve(
    State(files): State<Arc<Files>>,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    if !matches!(*request.method(), Method::GET | Method::HEAD) {
        return Ok(next.run(request).await);
    }
    *request.method_mut() = Method::GET;
    let (path, asked) = (request.uri().path().to_owned(), std::mem::take(request.headers_mut()));
    let (mut head, body) = next.run(request).await.into_parts();
    let length = head.headers.get(header::CONTENT_LENGTH).and_then(|it| it.to_str().ok()?.parse().ok());
    if head.status != StatusCode::OK || length > Some(MAX_FILE_BYTES) {
        return Ok((head, body).into_response());
    }
    let stamps =
        [header::ETAG, header::LAST_MODIFIED, header::CONTENT_LENGTH].map(|name| head.headers.remove(name));
    let place = files.place_for((path, stamps));
    let file = place.get_or_try_init(|| File::read(body)).await.map_err(|error| {
        Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, format!("The file could not be read: {error}."))
    })?;

    head.headers.remove(header::ACCEPT_RANGES);
    let headers = [(header::ETAG, format!("W/{}", file.tag)), (header::VARY, "accept-encoding".into())];
    Ok(if listed(&asked, header::IF_NONE_MATCH).any(|tag| tag.ends_with(&file.tag)) {
        (StatusCode::NOT_MODIFIED, headers).into_response()
    } else if listed(&asked, header::ACCEPT_ENCODING).any(allows_gzip) {
        (head, headers, [(header::CONTENT_ENCODING, "gzip")], file.gzipped.clone()).into_response()
    } else {
        (head, headers, file.plain.clone()).into_response()
    })
}

fn listed(headers: &HeaderMap, name: header::HeaderName) -> impl Iterator<Item = &str> {
    headers
        .get_all(name)
        .into_iter()
        .filter_map(|line| line.to_str().ok())
        .flat_map(|line| line.split(','))
        .map(str::trim)
}

fn allows_gzip(entry: &str) -> bool {
    entry.starts_with("gzip") && entry.split_once("q=").is_none_or(|(_, weight)| weight.parse() != Ok(0.0))
}

impl Files {
    fn place_for(&self, version: Version) -> Arc<OnceCell<File>> {
        let mut files = lock(&self.0);
        if files.len() >= MAX_FILES && !files.contains_key(&version) {
            files.clear();
        }
        files.entry(version).or_default().clone()
    }
}

impl File {
    async fn read(body: Body) -> anyhow::Result<Self> {
        let plain = axum::body::to_bytes(body, MAX_FILE_BYTES).await?;
        let compress = move || {
            let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::best());
            encoder.write_all(&plain)?;
            let tag = format!("\"{}\"", const_hex::encode(&digest(&SHA256, &plain).as_ref()[..12]));
            Ok(Self { tag, plain, gzipped: encoder.finish()?.into() })
        };
        tokio::task::spawn_blocking(compress).await?
    }
}

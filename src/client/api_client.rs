//! JSON requests to a server.

use std::rc::Rc;
use std::time::Duration;

use serde::de::{DeserializeOwned, IgnoredAny};

use crate::{Http, Request, RequestError, Response};

#[derive(Clone)]
pub struct Client {
    pub http: Rc<dyn Http>,
    /// Without a trailing slash.
    pub root: String,
}

impl Client {
    pub async fn get<T: DeserializeOwned>(&self, path: &str, timeout: Duration) -> Result<T, RequestError> {
        self.get_with(path, &[], timeout).await
    }

    pub async fn get_with<T: DeserializeOwned>(
        &self,
        path: &str,
        headers: &[(&str, &str)],
        timeout: Duration,
    ) -> Result<T, RequestError> {
        parse(&self.send(path, None, headers, timeout).await?)
    }

    /// The JSON as text, or `None` if the server has no content to give.
    pub async fn get_if_any(
        &self,
        path: &str,
        headers: &[(&str, &str)],
        timeout: Duration,
    ) -> Result<Option<String>, RequestError> {
        let url = format!("{}{path}", self.root);
        let reply = self.http.send(Request { url: &url, json: None, headers, timeout }).await?;
        if reply.status == 204 { Ok(None) } else { json_in(reply).map(Some) }
    }

    pub async fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl serde::Serialize,
        timeout: Duration,
    ) -> Result<T, RequestError> {
        let json = serde_json::to_string(body).map_err(|error| RequestError::lasting(error.to_string()))?;
        parse(&self.send(path, Some(&json), &[], timeout).await?)
    }

    pub async fn post_empty<T: DeserializeOwned>(
        &self,
        path: &str,
        timeout: Duration,
    ) -> Result<T, RequestError> {
        parse(&self.send(path, Some(""), &[], timeout).await?)
    }

    async fn send(
        &self,
        path: &str,
        json: Option<&str>,
        headers: &[(&str, &str)],
        timeout: Duration,
    ) -> Result<String, RequestError> {
        let url = format!("{}{path}", self.root);
        json_in(self.http.send(Request { url: &url, json, headers, timeout }).await?)
    }
}

fn json_in(reply: Response) -> Result<String, RequestError> {
    if !(200..300).contains(&reply.status) {
        return Err(RequestError::from_reply(reply));
    }
    match serde_json::from_str(&reply.body) {
        Ok(IgnoredAny) => Ok(reply.body),
        Err(_) => Err(RequestError::web_page()),
    }
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T, RequestError> {
    serde_json::from_str(json).map_err(|_| RequestError::foreign_reply())
}

//! Accepts connections, and closes those that send nothing.

use std::pin::pin;
use std::time::Duration;

use axum::extract::ConnectInfo;
use axum::serve::Listener;
use axum::{Extension, Router};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tower_layer::Layer;

/// From connecting, or from the last reply, to the end of the next request's headers.
const TIME_FOR_HEADERS: Duration = Duration::from_secs(20);
/// For the replies that are on their way. A poll of the relay is not waited out.
const TIME_TO_CLOSE: Duration = Duration::from_millis(500);

pub async fn serve(mut listener: TcpListener, routes: Router, stop: impl Future<Output = ()>) {
    let (connections, mut stop) = (GracefulShutdown::new(), pin!(stop));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(TIME_FOR_HEADERS);
    loop {
        let (stream, peer) = tokio::select! {
            accepted = Listener::accept(&mut listener) => accepted,
            () = &mut stop => break,
        };
        let _ = stream.set_nodelay(true);
        let service = TowerToHyperService::new(Extension(ConnectInfo(peer)).layer(routes.clone()));
        tokio::spawn(connections.watch(http.serve_connection(TokioIo::new(stream), service)));
    }
    drop(listener);
    let _ = tokio::time::timeout(TIME_TO_CLOSE, connections.shutdown()).await;
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpStream;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_connection_that_is_idle_or_slow_is_closed() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(serve(listener, Router::new(), std::future::pending()));
        for sent in ["", "GET / HTTP/1.1\r\nHost:", "GET / HTTP/1.1\r\nHost: a\r\n\r\n"] {
            let (mut stream, began) =
                (TcpStream::connect(address).await.unwrap(), tokio::time::Instant::now());
            stream.write_all(sent.as_bytes()).await.unwrap();
            let _ = stream.read_to_end(&mut Vec::new()).await;
            assert!(began.elapsed() >= TIME_FOR_HEADERS, "{sent:?}");
        }
    }
}

//! A plain UDP socket for QUIC. Quinn's own asks for options that wine lacks, and a miner's few packets need none.

use std::io::{self, IoSliceMut};
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use quinn::udp::{RecvMeta, Transmit};
use quinn::{AsyncUdpSocket, Endpoint, TokioRuntime, UdpPoller};
use tokio::io::ReadBuf;
use tokio::net::UdpSocket;

#[derive(Clone, Debug)]
struct Socket(Arc<UdpSocket>);

pub async fn endpoint(local: SocketAddr) -> io::Result<Endpoint> {
    let socket = Socket(UdpSocket::bind(local).await?.into());
    Endpoint::new_with_abstract_socket(Default::default(), None, Arc::new(socket), Arc::new(TokioRuntime))
}

impl AsyncUdpSocket for Socket {
    fn create_io_poller(self: Arc<Self>) -> Pin<Box<dyn UdpPoller>> {
        Box::pin(Self::clone(&self))
    }

    fn try_send(&self, transmit: &Transmit) -> io::Result<()> {
        match self.0.try_send_to(transmit.contents, transmit.destination) {
            Err(why) if why.kind() == io::ErrorKind::WouldBlock => Err(why),
            // Any other failure is a lost packet, which QUIC sends again.
            _ => Ok(()),
        }
    }

    fn poll_recv(
        &self,
        context: &mut Context,
        buffers: &mut [IoSliceMut],
        arrivals: &mut [RecvMeta],
    ) -> Poll<io::Result<usize>> {
        let mut buffer = ReadBuf::new(&mut buffers[0]);
        let addr = ready!(self.0.poll_recv_from(context, &mut buffer))?;
        let len = buffer.filled().len();
        arrivals[0] = RecvMeta { addr, len, stride: len, ..RecvMeta::default() };
        Poll::Ready(Ok(1))
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }
}

impl UdpPoller for Socket {
    fn poll_writable(self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.0.poll_send_ready(context)
    }
}

//! The client of a node's QUIC miner port. Some pools speak the same protocol.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use quantus_miner_api::{ApiResponseStatus, MAX_MESSAGE_SIZE, MinerMessage, MiningResult, write_message};
use quinn::crypto::rustls::QuicClientConfig;
use quinn::{
    Connection, ConnectionError, RecvStream, SendStream, TransportConfig, TransportErrorCode, VarInt,
};
use rustls::AlertDescription;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::codec::LengthDelimitedCodec;

use super::channel::{JobChannel, UpstreamJob};
use super::secret::scrubbed;
use super::tls::CertificateCheck;
use super::{
    Address, CLOSED_AFTER_LOGIN, Ended, Pin, Puzzle, STEP_TIMEOUT, Secret, ShareOutcome, in_time, passing,
};
use crate::{Difficulty, Nonce};
use lendwatt_client::RequestError;

const ALPN: &str = "quantus-miner/2";
/// A node sends no keep-alives of its own.
const KEEP_ALIVE: Duration = Duration::from_secs(5);
const IDLE_LIMIT_MS: u32 = 15_000;
/// The stream can end a moment before the packet arrives that says why.
const WAIT_FOR_REASON: Duration = Duration::from_millis(500);
/// A node needs one solution for a job, and drops a miner that overflows its queue. So the next waits this
/// long for a new job. It is sent if none comes, since a pool that speaks this protocol wants every share.
const WAIT_FOR_JOB: Duration = Duration::from_millis(500);

pub struct Node {
    pub address: Address,
    pub token: Secret,
    /// Without one, the certificate is checked against the system's roots.
    pub pin: Option<Pin>,
    /// For a pool, whose token is this login.
    pub user: Option<String>,
}

impl Node {
    pub(super) fn name(&self) -> String {
        format!("the {} at {}", if self.user.is_some() { "pool" } else { "node" }, self.address)
    }

    pub(super) async fn run(&self, channel: &mut JobChannel) -> Ended {
        let connection = self.address.connect(|address| self.handshake(address)).await?;
        tracing::info!("Connected to {}.", self.name());
        channel.withdraw("The node has no job yet. It may be syncing.");
        // Held until the end: a node answers dropped streams by closing, which would hide the first cause.
        let mut streams =
            in_time("opening a stream", connection.open_bi()).await?.map_err(|why| self.explain(why))?;
        let Err(error) = self.converse(&connection, &mut streams, channel).await;
        channel.withdraw("The link to the node has broken.");
        Err(match timeout(WAIT_FOR_REASON, connection.closed()).await {
            Ok(ConnectionError::ApplicationClosed(close))
                if close.reason.is_empty() && !channel.activity.borrow().has_had_job() =>
            {
                passing(CLOSED_AFTER_LOGIN)
            }
            closed => closed.map_or(error, |why| self.explain(why)),
        })
    }

    async fn handshake(&self, address: SocketAddr) -> Result<Connection, RequestError> {
        let by_system = || CertificateCheck::by_system(format!("quic://{}", self.address), false);
        let check = self.pin.map_or_else(by_system, CertificateCheck::pinned);
        let mut tls = check.config();
        tls.alpn_protocols = vec![ALPN.into()];
        let mut transport = TransportConfig::default();
        transport
            .keep_alive_interval(Some(KEEP_ALIVE))
            .max_idle_timeout(Some(VarInt::from_u32(IDLE_LIMIT_MS).into()))
            .max_concurrent_bidi_streams(VarInt::from_u32(0))
            .max_concurrent_uni_streams(VarInt::from_u32(0));
        let mut config =
            quinn::ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls).map_err(passing)?));
        config.transport_config(Arc::new(transport));

        let local = match address {
            SocketAddr::V4(_) => (Ipv4Addr::UNSPECIFIED, 0).into(),
            SocketAddr::V6(_) => (Ipv6Addr::UNSPECIFIED, 0).into(),
        };
        let endpoint = super::udp::endpoint(local).await.map_err(passing)?;
        // Every node's certificate is for localhost.
        let name = if self.pin.is_some() { "localhost".into() } else { self.address.host.to_str() };
        let connecting = endpoint.connect_with(config, address, &name).map_err(passing)?;
        let connected =
            timeout(STEP_TIMEOUT * 9 / 10, connecting).await.unwrap_or(Err(ConnectionError::TimedOut));
        connected.map_err(|error| check.objection().unwrap_or_else(|| self.explain(error)))
    }

    async fn converse(
        &self,
        connection: &Connection,
        (outgoing, incoming): &mut (SendStream, RecvStream),
        channel: &mut JobChannel,
    ) -> Ended {
        // Unlike the API's `read_message`, this keeps its place when a solution interrupts it.
        let mut frames =
            LengthDelimitedCodec::builder().max_frame_length(MAX_MESSAGE_SIZE as usize).new_read(incoming);
        send(outgoing, &MinerMessage::Ready { token: self.token.expose().into() }).await?;
        channel.note_login();
        let mut last_sent = None;
        let mut go_on = Instant::now();
        loop {
            tokio::select! {
                // A job that has already arrived makes the queued solutions stale.
                biased;
                frame = frames.next() => {
                    let frame = frame.ok_or_else(|| passing("it ended the stream"))?.map_err(passing)?;
                    channel.note_latency(connection.rtt());
                    channel.offer(read_job(&frame).ok_or_else(|| passing("it sent something that is not a job"))?);
                }
                () = sleep_until(go_on), if last_sent.is_some() => {}
                (job, nonce, receipt) = channel.next_solution(), if last_sent.is_none() => {
                    send(outgoing, &result(job, nonce)).await?;
                    (last_sent, go_on) = (Some(receipt), Instant::now() + WAIT_FOR_JOB);
                    continue;
                }
            }
            // Only by now is it sure to have left, so that the program may end.
            if let Some(receipt) = last_sent.take() {
                channel.settle(receipt, ShareOutcome::Sent, "Sent a solution to the node.");
            }
        }
    }

    fn explain(&self, error: ConnectionError) -> RequestError {
        let other_protocol = TransportErrorCode::crypto(AlertDescription::NoApplicationProtocol.into());
        match error {
            ConnectionError::ApplicationClosed(close) if close.reason.starts_with(b"auth failed") => {
                RequestError::lasting(match self.user {
                    Some(_) => "the pool refused the login. Check your address".into(),
                    None => "the node refused the token. Give the one in its miner-auth-token file".into(),
                })
            }
            ConnectionError::TimedOut => passing(format!(
                "it does not answer. QUIC goes over UDP, so check that no firewall or router blocks UDP port {}",
                self.address.port
            )),
            ConnectionError::ConnectionClosed(close) if close.error_code == other_protocol => {
                RequestError::lasting(format!("the server does not speak {ALPN}"))
            }
            error => passing(scrubbed(&error.to_string(), Some(&self.token))),
        }
    }
}

fn read_job(frame: &[u8]) -> Option<UpstreamJob> {
    let MinerMessage::NewJob(job) = serde_json::from_slice(frame).ok()? else { return None };
    let target = job.difficulty.parse::<Difficulty>().ok()?.target();
    let puzzle = Puzzle { header: job.mining_hash.parse().ok()?, target, extranonce: Vec::new() };
    Some(UpstreamJob { id: job.job_id.into(), puzzle })
}

/// The node verifies `work` alone. The count and the time must be present, but decide nothing.
fn result(job: UpstreamJob, nonce: Nonce) -> MinerMessage {
    let work = nonce.to_string();
    MinerMessage::JobResult(MiningResult {
        status: ApiResponseStatus::Completed,
        job_id: job.id.as_str().unwrap_or_default().into(),
        nonce: Some(format!("{:0>1}", work.trim_start_matches('0'))),
        work: Some(work),
        hash_count: 0,
        elapsed_time: 0.0,
        miner_id: None,
    })
}

/// In one write, since a node that sends a job while it holds half a frame loses its place.
async fn send(stream: &mut SendStream, message: &MinerMessage) -> Result<(), RequestError> {
    let mut frame = Vec::new();
    write_message(&mut frame, message).await.map_err(passing)?;
    if frame.len() - size_of::<u32>() > MAX_MESSAGE_SIZE as usize {
        return Err(passing("the token or the job's id is too long for a frame"));
    }
    in_time("sending", stream.write_all(&frame)).await?.map_err(|_| passing("it stopped reading"))
}

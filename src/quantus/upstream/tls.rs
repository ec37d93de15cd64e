//! Checks a server's certificate: against a pin, or else against the system's roots.

use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use lendwatt_input::InputError;
use ring::digest::{SHA256, digest};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, ServerName, SubjectPublicKeyInfoDer, UnixTime};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, SignatureScheme};
use webpki::RawPublicKeyEntity;
use x509_cert::certificate::{CertificateInner, Raw};
use x509_cert::der::{Decode, Encode};

use crate::Bytes;
use lendwatt_client::native::tls::{builder, offline_verifier, provider, system_verifier};
use lendwatt_client::{RequestError, for_display};

/// The SHA-256 of a certificate's DER. Never printed: a node's token looks just like it, and they get swapped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pin(Bytes<32>);

impl FromStr for Pin {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        // OpenSSL prints `sha256 Fingerprint=` first.
        let digits = text.split_once('=').map_or(text, |(_, digits)| digits);
        digits.parse().map(Self).map_err(|_| InputError::Expected("64 hex digits"))
    }
}

/// Good for one handshake. It keeps its objection, since QUIC passes on only an alert code.
#[derive(Debug)]
pub(super) struct CertificateCheck {
    trust: Trust,
    algorithms: WebPkiSupportedAlgorithms,
    objection: OnceLock<String>,
}

#[derive(Debug)]
enum Trust {
    Pinned(Pin),
    /// With the server's URL, for the advice on how to pin it.
    System {
        url: String,
        is_behind_proxy: bool,
    },
}

impl CertificateCheck {
    pub fn pinned(pin: Pin) -> Arc<Self> {
        Self::new(Trust::Pinned(pin))
    }

    pub fn by_system(url: String, is_behind_proxy: bool) -> Arc<Self> {
        Self::new(Trust::System { url, is_behind_proxy })
    }

    fn new(trust: Trust) -> Arc<Self> {
        let algorithms = provider().signature_verification_algorithms;
        Arc::new(Self { trust, algorithms, objection: OnceLock::new() })
    }

    pub fn config(self: &Arc<Self>) -> ClientConfig {
        builder().dangerous().with_custom_certificate_verifier(self.clone()).with_no_client_auth()
    }

    pub fn objection(&self) -> Option<RequestError> {
        self.objection.get().cloned().map(RequestError::lasting)
    }

    fn judge_signature(&self, is_good: bool) -> Result<HandshakeSignatureValid, Error> {
        if is_good {
            return Ok(HandshakeSignatureValid::assertion());
        }
        self.objection.get_or_init(|| "the server has the certificate but not its key".into());
        Err(CertificateError::BadSignature.into())
    }
}

/// rustls reads only version 3, and OpenSSL has long made self-signed certificates of version 1.
fn public_key(leaf: &CertificateDer) -> Result<SubjectPublicKeyInfoDer<'static>, Error> {
    let key = CertificateInner::<Raw>::from_der(leaf)
        .and_then(|it| it.tbs_certificate().subject_public_key_info().to_der());
    Ok(key.map_err(|_| CertificateError::BadEncoding)?.into())
}

impl ServerCertVerifier for CertificateCheck {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let shown = const_hex::encode(digest(&SHA256, leaf));
        let objection = match &self.trust {
            Trust::Pinned(pin) if pin.0.to_string() == shown => return Ok(ServerCertVerified::assertion()),
            Trust::Pinned(_) => {
                format!("the server's certificate is not the pinned one: its SHA-256 is {shown}")
            }
            Trust::System { url, is_behind_proxy } => {
                let verifier = if *is_behind_proxy { offline_verifier()? } else { system_verifier()? };
                match verifier.verify_server_cert(leaf, intermediates, name, ocsp, now) {
                    Ok(verified) => return Ok(verified),
                    Err(why) => format!(
                        "the pool is not trusted ({}). If its certificate is self-signed, and you trust this network, \
                     pin it by giving its address as '{url}#{shown}'",
                        for_display(&why.to_string())
                    ),
                }
            }
        };
        self.objection.get_or_init(|| objection);
        Err(CertificateError::ApplicationVerificationFailure.into())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = public_key(leaf)?;
        let key = RawPublicKeyEntity::try_from(&key).map_err(|_| CertificateError::BadEncoding)?;
        // In TLS 1.2 a scheme does not name the curve, so it stands for several algorithms.
        let schemes = self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signed.scheme);
        let mut algorithms = schemes.flat_map(|(_, algorithms)| *algorithms);
        self.judge_signature(
            algorithms.any(|&it| key.verify_signature(it, message, signed.signature()).is_ok()),
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let verdict =
            verify_tls13_signature_with_raw_key(message, &public_key(leaf)?, signed, &self.algorithms);
        self.judge_signature(verdict.is_ok())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Self-signed, by `openssl x509 -req`.
    const VERSION_1: &str = "\
        3082011a3081c1021423cf287ec84c7e591a4c41159c8af8e2feed6a34300a06082a8648ce3d040302300f310d300b06\
        035504030c04706f6f6c3020170d3236313232393231323130395a180f32313236313230353231323130395a300f310d\
        300b06035504030c04706f6f6c3059301306072a8648ce3d020106082a8648ce3d0301070342000408f7a335637553d2\
        e34265acf1ad8e37144b08dfc4a963b509a28e3666862942672e69404729e3cf6a2c3945ad09898d33c6a5b4e452f8ce\
        3306ef21b079e87b300a06082a8648ce3d040302034800304502210082c7741c067fc45ca696ddc74ac329473d391ebd\
        27553a0d73ef682a08e241e302206d41eba15a0b252f851e9988f1e6328731d44ee652d371d92e12f72770f86fde";

    #[test]
    fn the_key_of_a_version_1_certificate_is_read() {
        let key = public_key(&const_hex::decode(VERSION_1).unwrap().into()).unwrap();
        assert!(
            const_hex::encode(&key).ends_with("3306ef21b079e87b")
                && RawPublicKeyEntity::try_from(&key).is_ok()
        );
    }
}

//! The crate's Sum6 operations, for fsig-targets to time. Each returns whether it worked.

use kes_summed_ed25519::kes::{Sum6Kes, Sum6KesSig};
use kes_summed_ed25519::traits::{KesSig, KesSk};
use kes_summed_ed25519::PublicKey;
use std::hint::black_box;
use std::sync::OnceLock;

const MESSAGE: [u8; 32] = [7; 32];
/// The crate keeps the period after the key.
const KEY_BYTES: usize = Sum6Kes::SIZE + 4;

struct Made {
    key: Sum6Kes<'static>,
    public_key: PublicKey,
    signature: Sum6KesSig,
}

fn made() -> &'static Made {
    static MADE: OnceLock<Made> = OnceLock::new();
    MADE.get_or_init(|| {
        let (key, public_key) = Sum6Kes::keygen(vec![0; KEY_BYTES].leak(), vec![1; 32].leak());
        let signature = key.sign(&MESSAGE);
        Made { key, public_key, signature }
    })
}

#[no_mangle]
pub extern "C" fn kes_keygen() -> bool {
    let (mut bytes, mut seed) = ([0; KEY_BYTES], black_box([1; 32]));
    let public_key = Sum6Kes::keygen(&mut bytes, &mut seed).1;
    public_key == made().public_key
}

#[no_mangle]
pub extern "C" fn kes_whole_life() -> bool {
    let mut bytes = made().key.as_bytes().to_vec();
    Sum6Kes::from_bytes(&mut bytes).is_ok_and(|mut key| (0..63).all(|_| key.update().is_ok()))
}

#[no_mangle]
pub extern "C" fn kes_sign() -> bool {
    made().key.sign(black_box(&MESSAGE)) == made().signature
}

#[no_mangle]
pub extern "C" fn kes_verify() -> bool {
    made().signature.verify(0, &made().public_key, black_box(&MESSAGE)).is_ok()
}

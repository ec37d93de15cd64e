//! The real program's `scan nice midout` and `bench nice-midout`, on the CPU.

use lendwatt_engine::Work;
use lendwatt_nice::midout::{Field, Scheme};
use serde_json::{Value, json};

use crate::command_line::program;

fn report(arguments: &str) -> Value {
    let output = program(&format!("{arguments} --json --backend cpu --threads 2")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let mut report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(report["kernel"].take().as_str().unwrap().starts_with("simd-"));
    report
}

#[test]
fn a_scan_says_what_it_searched_however_it_is_typed() {
    let expected = json!({
        "mode": "midout", "base": 10, "shape": "0,2", "slice": 9, "count": 1, "size": "6",
        "version": env!("CARGO_PKG_VERSION"), "backend": "cpu", "kernel": null,
        "survivors": 1, "checked": 1, "checksum": 690, "numbers": [{ "number": "69", "num_uniques": 10 }],
    });
    assert_eq!(report("scan nice midout --base 10 --shape 0,2 --slice 9"), expected);
    assert_eq!(report("scan nice Mid-Out --base 1e1 --shape (0,2) --slice 0x9 --count 1"), expected);
}

#[test]
fn a_scan_of_every_slice_gives_a_bases_published_counts() {
    let whole = report("scan nice midout --base 22 --shape 2,4 --slice 0 --count 22");
    assert_eq!((&whole["survivors"], &whole["checked"]), (&json!(2642), &json!(96)));
    let rootless = report("scan nice midout --base 43 --slice 5");
    assert_eq!((&rootless["shape"], &rootless["survivors"]), (&json!("3,6"), &json!(0)));
}

#[test]
fn threads_that_share_slices_count_as_one_search_does() {
    let field = Field::of_slices(Scheme::usual(crate::base(45)).unwrap(), 1000, 5).unwrap();
    let expected = field.search_with_simd(fearless_simd::Level::new()).total();
    let scanned = report("scan nice midout --base 45 --slice 1e3 --count 5");
    assert_eq!(
        (&scanned["survivors"], &scanned["checksum"]),
        (&json!(expected.survivors), &json!(expected.checksum))
    );
}

#[test]
fn the_benchmark_gives_a_rate() {
    assert!(report("bench nice-midout --base 40 --seconds 0.1")["rate"].as_f64().unwrap() > 0.0);
}

#[test]
fn bad_arguments_exit_with_2_and_name_the_cause() {
    for (arguments, cause) in [
        ("scan nice midout --base 64", "needs --slice"),
        ("scan nice midout --base 64 --slice 1073741824", "from 0 to 1073741823"),
        ("scan nice midout --base 64 --slice 0 --count 0", "at least one"),
        ("scan nice midout --base 64 --slice 0 --size 5", "in place of --start and --size"),
        ("scan nice midout --base 64 --slice 0 --shape 4", "is not a shape"),
        ("scan nice midout --base 64 --slice 0 --shape 4,14", "have 13 digits"),
        ("scan nice midout --base 64 --slice 0 --shape 4,6", "raise the second number"),
        ("scan nice midout --base 20 --slice 0", "--shape F,K"),
        ("scan nice midout --base 72 --slice 0", "up to 70"),
        ("scan nice niceonly --base 10 --start 47 --size 5 --slice 0", "are for `scan nice midout`"),
        ("scan nice --base 10 --start 47", "--start and --size"),
        ("bench nice-midout --base 43", "has no nice number"),
        ("bench nice-midout --start 1", "base 64's range"),
    ] {
        let output = program(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{arguments}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{arguments}: {output:?}");
    }
}

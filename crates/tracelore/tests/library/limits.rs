use std::io::{Read, Write, repeat};

use tracelore::Silent;
use tracelore::formats::{ReadOptions, read_from};

fn refusal(input: impl Read + Send) -> String {
    read_from("log", input, &ReadOptions::default(), &Silent).unwrap_err().to_string()
}

#[test]
fn an_endless_line_is_refused() {
    assert!(refusal(b"case,event\nc,".chain(repeat(b'x'))).contains("limit of 256 MiB"));
}

#[test]
fn input_that_unpacks_without_end_is_refused() {
    let text = [b"case,event\n".to_vec(), b"c,a\n".repeat(8_000_000)].concat();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    gzip.write_all(&text).unwrap();
    for packed in [gzip.finish().unwrap(), zstd::encode_all(&text[..], 3).unwrap()] {
        assert!(refusal(&packed[..]).contains("500 times its size"));
    }
}

#[test]
fn too_many_event_types_and_too_deep_nesting_are_refused() {
    let types = (0..1_100_000).fold("event\n".to_owned(), |text, at| text + &format!("e{at}\n"));
    assert!(refusal(types.as_bytes()).contains("1,000,000 event types"));
    let nested = format!("[{}1{}]", "{\"a\":".repeat(100_000), "}".repeat(100_000));
    assert!(refusal(nested.as_bytes()).contains("nested deeper"));
}

//! The HTTP responses in a WARC file of version 1.0 or 1.1, plain or gzipped.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use httparse::Status::Complete;
use tagcube_datadir::StateError;
use url::Url;

use crate::http::{BODY_LIMIT, Response};

const HEAD_LIMIT: usize = 1 << 20;
const MAX_HEADERS: usize = 256;

/// Calls `each` with every complete response, in the file's order.
pub fn responses(
    path: &Path,
    mut each: impl FnMut(Url, Response) -> io::Result<()>,
) -> Result<(), StateError> {
    let mut read = || {
        let mut file = BufReader::new(File::open(path)?);
        let mut warc: Box<dyn BufRead> = if file.fill_buf()?.starts_with(&[0x1f, 0x8b]) {
            Box::new(BufReader::new(MultiGzDecoder::new(file)))
        } else {
            Box::new(file)
        };
        while let Some(head) = Head::read(&mut warc)? {
            let mut block = warc.by_ref().take(head.length);
            if let Some(url) = head.response_to.filter(|_| head.length <= (BODY_LIMIT + HEAD_LIMIT) as u64) {
                let mut bytes = Vec::new();
                block.read_to_end(&mut bytes)?;
                // A response that was incomplete when it was recorded is skipped.
                parse_response(&bytes).map(|response| each(url, response)).transpose()?;
            }
            io::copy(&mut block, &mut io::sink())?;
            if block.limit() > 0 {
                return Err(invalid("it is cut off inside a record"));
            }
        }
        Ok(())
    };
    read().map_err(StateError::at(path))
}

fn invalid(problem: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, problem)
}

struct Head {
    length: u64,
    /// The address, if the record is a complete response.
    response_to: Option<Url>,
}

impl Head {
    fn read(warc: &mut impl BufRead) -> io::Result<Option<Self>> {
        let mut lines = warc
            .take(HEAD_LIMIT as u64)
            .split(b'\n')
            .map(|line| line.map(|line| String::from_utf8_lossy(&line).trim().to_owned()));
        let is_blank = |line: &io::Result<String>| line.as_ref().is_ok_and(String::is_empty);
        let Some(version) = lines.find(|line| !is_blank(line)).transpose()? else { return Ok(None) };
        if !version.starts_with("WARC/1.") {
            return Err(invalid("it is not a WARC file, or it is damaged"));
        }
        let lines: Vec<String> = lines.take_while(|line| !is_blank(line)).collect::<io::Result<_>>()?;
        let field = |name: &str| {
            let mut fields = lines.iter().filter_map(|line| line.split_once(':'));
            fields.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
        };
        let length = field("Content-Length").and_then(|length| length.parse().ok());
        let is_response = field("WARC-Type") == Some("response") && field("WARC-Truncated").is_none();
        // wget puts the address in angle brackets, as the grammar of WARC 1.0 did by mistake.
        let url = field("WARC-Target-URI").and_then(|url| url.trim_matches(['<', '>']).parse().ok());
        Ok(Some(Self {
            length: length.ok_or_else(|| invalid("a record has no Content-Length"))?,
            response_to: url.filter(|_| is_response),
        }))
    }
}

/// Parses a raw HTTP response, and undoes its chunking and compression.
pub fn parse_response(bytes: &[u8]) -> Option<Response> {
    let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut head = httparse::Response::new(&mut headers);
    let Ok(Complete(start)) = head.parse(bytes) else { return None };
    let mut response = Response::new(head.code?, &bytes[start..]);
    for header in head.headers {
        response = response.with(header.name, &String::from_utf8_lossy(header.value));
    }
    let stated: Option<usize> = response.header("content-length").and_then(|length| length.parse().ok());
    if response.has_header("transfer-encoding", "chunked") {
        response.body = join_chunks(&response.body)?;
    } else if stated.is_some_and(|stated| stated > response.body.len()) {
        return None;
    }
    response.decompress(BODY_LIMIT).ok()?;
    Some(response)
}

fn join_chunks(mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    loop {
        let Ok(Complete((start, size))) = httparse::parse_chunk_size(rest) else { return None };
        if size == 0 {
            return Some(body);
        }
        let (chunk, after) = rest[start..].split_at_checked(size.try_into().ok()?)?;
        body.extend_from_slice(chunk);
        rest = after.strip_prefix(b"\r\n")?;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_are_joined_and_a_cut_off_answer_is_none() {
        let chunked =
            b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n1;x\r\nc\r\n0\r\n\r\n";
        assert_eq!(parse_response(chunked).unwrap().body, b"abc");
        assert_eq!(parse_response(&chunked[..chunked.len() - 6]), None);
        assert_eq!(parse_response(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nshort"), None);
    }
}

//! Writing CSV, with cells escaped so that a spreadsheet does not run them as formulas.

use std::borrow::Cow;

use serde::Serialize;
use serde::de::value::Error;
use tagcube_posts::to_csv_cell;

use super::cell::{Cell, flatten};

/// `similar --all` writes millions of short names, and checking each one would cost a fifth of its time. So the rows
/// are first written unescaped, and checked in a single pass. They are rewritten with escaping only if a cell starts
/// with punctuation, or if some byte other than the separators might need quoting.
pub fn push_rows(out: &mut Vec<u8>, rows: &[impl Serialize]) -> Result<(), Error> {
    let (start, mut starts_plainly) = (out.len(), true);
    let separators = push_with(out, rows, |text| {
        starts_plainly &= text.bytes().next().is_none_or(|first| first >= b'A' || first.is_ascii_digit());
        text.into()
    })?;
    // Summing in `u8` lets the compiler vectorise this.
    let suspects =
        |chunk: &[u8]| chunk.iter().map(|&byte| u8::from((byte <= b',') | (byte == b';'))).sum::<u8>();
    if !starts_plainly || out[start..].chunks(128).map(suspects).map(usize::from).sum::<usize>() != separators
    {
        out.truncate(start);
        push_with(out, rows, to_csv_cell)?;
    }
    Ok(())
}

/// Returns the number of cells.
fn push_with(
    out: &mut Vec<u8>,
    rows: &[impl Serialize],
    mut escape: impl FnMut(&str) -> Cow<str>,
) -> Result<usize, Error> {
    let mut cells = 0;
    for row in rows {
        flatten(
            row,
            #[inline(always)]
            |_, cell| {
                match cell {
                    Cell::Text(text) => out.extend_from_slice(escape(text).as_bytes()),
                    Cell::Count(count) => out.extend_from_slice(itoa::Buffer::new().format(count).as_bytes()),
                    Cell::Integer(number) => {
                        out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes())
                    }
                    Cell::Number(number) => {
                        out.extend_from_slice(zmij::Buffer::new().format(number).as_bytes())
                    }
                    Cell::Empty => {}
                }
                out.push(b',');
                cells += 1;
            },
        )?;
        out.pop();
        out.push(b'\n');
    }
    Ok(cells)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Serialize)]
    struct Row<'a> {
        name: &'a str,
        score: f32,
    }

    #[test]
    fn one_odd_cell_in_a_plain_list_is_still_guarded() {
        for (name, cell) in [
            ("b", "b"),
            ("=1", "'=1"),
            ("-1", "'-1"),
            ("@a", "'@a"),
            ("a;=1", "\"a;=1\""),
            ("a\nb", "\"a\nb\""),
        ] {
            let mut out = b"kept\n".to_vec();
            push_rows(&mut out, &[Row { name: "a", score: -0.5 }, Row { name, score: 1.0 }]).unwrap();
            assert_eq!(String::from_utf8(out).unwrap(), format!("kept\na,-0.5\n{cell},1.0\n"));
        }
    }
}

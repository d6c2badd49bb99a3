//! Where the secrets in a text are. They are known by the words before them, and not by their looks.

use std::ops::Range;

/// A name is that of a secret if it ends in one of these, however it is joined.
const ENDINGS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "cookie",
    "cookies",
    "authorization",
    "credential",
    "credentials",
    "apikey",
];
/// These are also the ends of ordinary words, so they must stand apart.
const LAST_WORDS: &[&str] = &["key", "pwd"];
/// Keys that open nothing.
const PLAIN_KEYS: &[&str] = &["public", "primary", "foreign", "partition", "sort", "cache", "routing", "issue"];
/// What comes before the credentials in an `Authorization` header.
const SCHEMES: &[&str] = &["bearer", "basic", "digest", "negotiate", "ntlm", "token"];
/// Words after "bearer" that make it prose.
const AFTER_BEARER: &[&str] = &["token", "tokens", "auth", "authentication", "authorization", "header", "scheme"];
/// In a URL, a user's name this long with no password is a token.
const TOKEN_LENGTH: usize = 16;

/// The bytes of one secret.
pub(crate) struct Secret {
    pub value: Range<usize>,
    pub with_quotes: Range<usize>,
}

impl Secret {
    fn bare(start: usize, length: usize) -> Self {
        Self { value: start..start + length, with_quotes: start..start + length }
    }
}

fn is_one_of(word: &str, words: &[&str]) -> bool {
    words.iter().any(|other| other.eq_ignore_ascii_case(word))
}

fn strip_ending<'a>(name: &'a str, ending: &str) -> Option<&'a str> {
    let (before, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
    end.eq_ignore_ascii_case(ending).then_some(before)
}

/// Whether a field called `name` holds a secret, as `db_password`, `X-Api-Key` and `secret.value` do.
pub(crate) fn is_secret_name(name: &str) -> bool {
    name.split('.').enumerate().any(|(at, part)| {
        let part = part.trim_end_matches(|c: char| !c.is_alphabetic());
        let is_last = at == name.matches('.').count();
        let ends_in_word = |word: &&str| {
            strip_ending(part, word).is_some_and(|before| {
                let is_camel =
                    before.ends_with(char::is_lowercase) && part[before.len()..].starts_with(char::is_uppercase);
                let kind = before.trim_end_matches(['_', '-', ' ']);
                (is_camel || !before.ends_with(char::is_alphabetic))
                    && !PLAIN_KEYS.iter().any(|plain| strip_ending(kind, plain).is_some())
            })
        };
        match is_last {
            true => ENDINGS.iter().any(|end| strip_ending(part, end).is_some()) || LAST_WORDS.iter().any(ends_in_word),
            false => is_one_of(part, ENDINGS),
        }
    })
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_in_name).len()..]
}

fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '\\')
}

/// Whether `rest` starts with another field, as `user=…` or `"user":…`.
fn starts_field(rest: &str) -> bool {
    let name = rest.trim_start_matches(is_quote);
    let after = name.trim_start_matches(is_in_name);
    after.len() < name.len() && after.trim_start_matches(is_quote).starts_with(['=', ':'])
}

/// The length of the value that `rest` starts with. A sign inside it belongs to it, unless another field follows.
fn word_length(rest: &str) -> usize {
    let ends = |&(at, c): &(usize, char)| {
        c.is_whitespace() || c == '"' || (matches!(c, '&' | ',' | ';') && starts_field(&rest[at + 1..]))
    };
    let word = &rest[..rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at)];
    word.trim_end_matches([',', ';', ')', ']', '}', '\'', '\\']).len()
}

/// The length of the JSON array or object that `rest` starts with.
fn bracketed_length(rest: &str) -> usize {
    let mut depth = 0;
    let closes = |c: char| {
        depth += i32::from(matches!(c, '[' | '{')) - i32::from(matches!(c, ']' | '}'));
        depth == 0
    };
    rest.find(closes).map_or(rest.len(), |at| at + 1)
}

/// The quoted value at `start`. Inside JSON its quotes are escaped, and inside CSV they are doubled.
fn quoted_value(text: &str, start: usize) -> Secret {
    let rest = &text[start..];
    let escapes = rest.len() - rest.trim_start_matches('\\').len();
    let is_doubled = rest.starts_with("\"\"") && rest[2..].starts_with(|c: char| !",}] ".contains(c));
    let (quote, inside) = rest.split_at(escapes + 1 + usize::from(is_doubled));
    let is_unescaped = |&at: &usize| (at - inside[..at].trim_end_matches('\\').len()).is_multiple_of(2);
    let close = inside.match_indices(quote).map(|(at, _)| at).find(is_unescaped);
    let end = start + quote.len() + close.unwrap_or(inside.len());
    Secret { value: start + quote.len()..end, with_quotes: start..end + close.map_or(0, |_| quote.len()) }
}

/// The value of the field `name`, which follows `start`.
fn value_after(text: &str, start: usize, name: &str) -> Secret {
    let rest = text[start..].trim_start_matches(' ');
    // In `token= user=ada`, the value is empty.
    if text[..start].ends_with('=') && rest.len() < text.len() - start && starts_field(rest) {
        return Secret::bare(start, 0);
    }
    let start = text.len() - rest.len();
    if rest.trim_start_matches('\\').starts_with(['"', '\'']) {
        return quoted_value(text, start);
    }
    if rest.starts_with(['[', '{']) {
        return Secret::bare(start, bracketed_length(rest));
    }
    let mut length = word_length(rest);
    if is_one_of(&rest[..length], SCHEMES) && rest[length..].starts_with(' ') {
        length += 1 + word_length(&rest[length + 1..]);
    }
    // Cookies, and the parameters of a scheme, go on as `a=1; b=2`.
    let is_list = ["cookie", "cookies", "authorization"].iter().any(|end| strip_ending(name, end).is_some());
    while is_list
        && let Some(next) =
            rest[length..].strip_prefix([';', ',']).map(str::trim_start).filter(|next| starts_field(next))
    {
        length = rest.len() - next.len() + word_length(next);
    }
    Secret::bare(start, length)
}

/// The password, or the token, in a URL whose host part begins at `start`.
fn url_credentials(text: &str, start: usize) -> Option<Secret> {
    let authority = text[start..].split(|c: char| c.is_whitespace() || matches!(c, '/' | '"' | '\'')).next()?;
    let (user, _) = authority.rsplit_once('@')?;
    let skipped = user.find(':').map(|at| at + 1).or((user.len() >= TOKEN_LENGTH).then_some(0))?;
    Some(Secret::bare(start + skipped, user.len() - skipped))
}

/// The secret that the byte at `at` leads into, if any.
fn secret_at(text: &str, at: usize) -> Option<Secret> {
    let (before, after) = (text.get(..at)?, text.get(at + 1..)?);
    match text.as_bytes()[at] {
        b':' if after.starts_with("//") => url_credentials(text, at + 3),
        b':' if after.starts_with(':') || before.ends_with(':') => None,
        b'=' | b':' => {
            let name = last_word(before.trim_end_matches(' ').trim_end_matches(is_quote));
            let start = at + 1 + usize::from(after.starts_with('>'));
            is_secret_name(name).then(|| value_after(text, start, name))
        }
        b' ' => match last_word(before) {
            flag if flag.starts_with("--") && is_secret_name(flag) && !after.starts_with('-') => {
                Some(value_after(text, at, flag))
            }
            word if word.eq_ignore_ascii_case("bearer") => {
                let token = value_after(text, at, word);
                let first = text[token.value.clone()].split(|c| !is_in_name(c)).next()?;
                (!is_one_of(first, AFTER_BEARER)).then_some(token)
            }
            _ => None,
        },
        b'>' => {
            let name = last_word(before);
            let is_element = before[..at - name.len()].ends_with('<') && is_secret_name(name);
            is_element.then(|| after.find("</")).flatten().map(|length| Secret::bare(at + 1, length))
        }
        // A JSON Web Token starts with `{"` in Base64.
        b'e' if after.starts_with("yJ") && !before.ends_with(is_in_name) => {
            let token = text[at..].split(|c| !is_in_name(c) && c != '.').next()?;
            (token.matches('.').count() >= 2).then(|| Secret::bare(at, token.len()))
        }
        _ => None,
    }
}

/// The secrets in `text`, in order.
pub(crate) fn secrets_in(text: &str) -> impl Iterator<Item = Secret> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let mut signs =
            (from..text.len()).filter(|&at| matches!(text.as_bytes()[at], b':' | b'=' | b' ' | b'>' | b'e'));
        let secret = signs.find_map(|at| secret_at(text, at).filter(|secret| !secret.value.is_empty()))?;
        from = secret.with_quotes.end;
        Some(secret)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::secrets::Masker;

    #[test]
    fn secrets_are_masked_in_the_ways_that_programs_write_them() {
        for (text, wanted) in [
            ("login user=ada password=Correct&Horse, ok", "login user=ada password=***, ok"),
            ("GET /a?api_key=abc&page=2 HTTP/1.1", "GET /a?api_key=***&page=2 HTTP/1.1"),
            (r#"{"dbPassword": "a \"b\" c","n":1}"#, r#"{"dbPassword": "***","n":1}"#),
            (r#"{"msg":"{\"token\":\"a b\"} sent"}"#, r#"{"msg":"{\"token\":\"***\"} sent"}"#),
            (r#"1,"{""secret"":""a b""}",2"#, r#"1,"{""secret"":""***""}",2"#),
            (r#"{"token":"","cookies":[{"a":"b"}],"n":1}"#, r#"{"token":"","cookies":***,"n":1}"#),
            ("{'X-Api-Key': 'abc'} :pwd => 'x y'", "{'X-Api-Key': '***'} :pwd => '***'"),
            ("Authorization: Basic dXNlcg== from a", "Authorization: *** from a"),
            ("Cookie: sid=abc; theme=dark sent", "Cookie: *** sent"),
            ("sent bearer abc.DEF to a", "sent bearer *** to a"),
            ("postgres://ada:p@ss@db:5432/x", "postgres://ada:***@db:5432/x"),
            ("https://ghp_abcdefghijklmnop@host/a", "https://***@host/a"),
            ("run --password hunter --verbose", "run --password *** --verbose"),
            ("<Password>a b</Password>", "<Password>***</Password>"),
            ("got eyJhbGc.eyJzdWI.c2ln, ok", "got ***, ok"),
            ("Server=db;Pwd=abc;User=a", "Server=db;Pwd=***;User=a"),
        ] {
            assert_eq!(Masker::default().text(text), wanted);
        }
    }

    #[test]
    fn text_that_only_speaks_of_secrets_is_kept() {
        for text in [
            "Failed password for root from 10.0.0.1",
            "monkey=3 tokens=12 token_count=4 partition_key=7 publicKey=abc",
            "Bearer token missing; token= user=ada",
            "ssh://git@host/a http://host:80/a@b Token::new",
        ] {
            assert_eq!(Masker::default().text(text), text);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, cases: 3000, ..ProptestConfig::default() })]

        #[test]
        fn a_password_goes_whatever_stands_before_it(noise in r#"(key|cookie|bearer|--token|://|eyJ|[=:"'\\ <>/;,@é{\]a]){0,12}"#) {
            for masker in [Masker::default(), Masker::of_names()] {
                let text = format!("{noise}\n\"' x password=Hunter");
                prop_assert!(!masker.text(&text).contains("Hunter"));
            }
        }
    }
}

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
];
/// These are also the ends of ordinary words, so they must stand apart.
const LAST_WORDS: &[&str] = &["key", "pwd"];
/// Keys that open nothing.
const PLAIN_KEYS: &str = "public primary foreign partition sort cache routing issue instance definition business project job \
    element message correlation idempotency row object resource";
/// Keys that surely do.
const SECRET_KEYS: &[&str] = &["api", "secret", "access", "private", "session", "signing", "encryption", "auth"];
/// What may follow the name of a secret, as in `password_confirmation`.
const AFTERWORDS: &[&str] = &["confirmation", "confirm", "hash"];
/// Secrets that people choose, and that can so be any word. Machines make the others.
const CHOSEN: &[&str] = &["password", "passwd", "passphrase", "secret", "pwd"];
/// Values that say what became of a secret. Masking them would hide what happened.
const OUTCOMES: &str = "accepted allowed approved authorized changed created declined denied empty error expired failed failure \
    false granted incorrect invalid issued missing mismatch nil none null ok pending refreshed refused rejected required \
    reset revoked rotated success true unauthorized undefined updated valid wrong";
/// What belongs to one secret is looked for within so many bytes.
const REACH: usize = 256;
/// What comes before the credentials in an `Authorization` header.
const SCHEMES: &[&str] = &["bearer", "basic", "digest", "negotiate", "ntlm", "token"];
/// Words after "bearer" that make it prose.
const AFTER_BEARER: &[&str] = &["token", "tokens", "auth", "authentication", "authorization", "header", "scheme"];
/// A word this long is a token, and so is a user's name in a URL that has no password.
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

fn ends_in(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|end| strip_ending(name, end).is_some())
}

/// Whether `name` is surely that of a secret. A plain key may as well be an id.
pub(crate) fn opens_something(name: &str) -> bool {
    ends_in(name, ENDINGS)
        || strip_ending(name, "key")
            .is_some_and(|kind| ends_in(kind.trim_end_matches(['_', '-', ' ', '.']), SECRET_KEYS))
}

pub(super) fn is_outcome(value: &str) -> bool {
    OUTCOMES.split_whitespace().any(|outcome| outcome.eq_ignore_ascii_case(value))
}

/// Whether `value` is written as words are: in small letters but for the first, or in capitals.
fn is_word(value: &str) -> bool {
    let rest = || value.bytes().skip(1).filter(|&byte| byte != b'_');
    value.len() < TOKEN_LENGTH
        && value.starts_with(char::is_alphabetic)
        && (rest().all(|byte| byte.is_ascii_lowercase()) || rest().all(|byte| byte.is_ascii_uppercase()))
}

/// The start of `text`, up to a space or a quote.
fn nearby(text: &str) -> &str {
    text[..text.floor_char_boundary(REACH)].split([' ', '\t', '"', '\'']).next().unwrap_or_default()
}

/// Whether a field called `name` holds a secret, as `db_password`, `X-Api-Key` and `secret.value` do.
pub(crate) fn is_secret_name(name: &str) -> bool {
    name.split('.').enumerate().any(|(at, part)| {
        let part = part.trim_end_matches(|c: char| !c.is_alphabetic());
        let part =
            AFTERWORDS.iter().find_map(|word| strip_ending(part, word)).unwrap_or(part).trim_end_matches(['_', '-']);
        let is_last = at == name.matches('.').count();
        let ends_in_word = |word: &&str| {
            strip_ending(part, word).is_some_and(|before| {
                let is_camel =
                    before.ends_with(char::is_lowercase) && part[before.len()..].starts_with(char::is_uppercase);
                let kind = before.trim_end_matches(['_', '-', ' ']);
                (is_camel || !before.ends_with(char::is_alphabetic))
                    && !PLAIN_KEYS.split_whitespace().any(|plain| strip_ending(kind, plain).is_some())
            })
        };
        match is_last {
            true => opens_something(part) || LAST_WORDS.iter().any(ends_in_word),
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
    // Debug output wraps a value, as in `Some("…")`.
    let wrapped = rest.trim_start_matches(is_in_name);
    if wrapped.starts_with("(\"") {
        return quoted_value(text, text.len() - wrapped.len() + 1);
    }
    if rest.starts_with(['[', '{']) {
        return Secret::bare(start, bracketed_length(rest));
    }
    // A parameter's value may be quoted, as in `response="…"`.
    let word_length = |from: &str| match word_length(from) {
        length
            if from[..length].ends_with('=')
                && from[length..].starts_with('"')
                && starts_field(from)
                && ends_in(name, &["authorization"]) =>
        {
            quoted_value(from, length).with_quotes.end
        }
        length => length,
    };
    let mut length = word_length(rest);
    if is_one_of(&rest[..length], SCHEMES) && rest[length..].starts_with(' ') {
        length += 1 + word_length(&rest[length + 1..]);
    }
    // Cookies, and the parameters of a scheme, go on as `a=1; b=2`.
    let is_list = rest[..length].contains('=') && ends_in(name, &["cookie", "cookies", "authorization"]);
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
    let rest = text[start..].split([' ', '\t', '"', '\'']).next().filter(|_| !text[start..].starts_with('/'))?;
    let authority = rest.split(['/', '?', '#']).next()?;
    let is_port = |after: &str| after.trim_end_matches('\\').bytes().all(|byte| byte.is_ascii_digit());
    // A password that is not escaped may hold the very signs that end a host.
    let end = match authority.rsplit_once(':') {
        _ if authority.contains('@') => authority.rfind('@')?,
        Some((_, after)) if !is_port(after) && !authority.starts_with('[') => nearby(rest).find('@')?,
        _ => return None,
    };
    let is_token = end >= TOKEN_LENGTH || ends_in(text[..start].trim_end_matches([':', '/', '\\']), &["http", "https"]);
    let skipped = rest[..end].find(':').map(|at| at + 1).or(is_token.then_some(0))?;
    Some(Secret::bare(start + skipped, end - skipped))
}

/// The value after the `sign`, which is `=` or `:`, if the field before it is a secret one.
fn field_value(text: &str, sign: Range<usize>) -> Option<Secret> {
    let (before, after) = (&text[..sign.start], &text[sign.end..]);
    let unquoted = before.trim_end_matches(' ').trim_end_matches(is_quote);
    // Forms send `user[password]`.
    let name = last_word(unquoted.strip_suffix(']').or_else(|| strip_ending(unquoted, "%5D")).unwrap_or(unquoted));
    let is_colon = &text[sign.clone()] == ":";
    if !is_secret_name(name) {
        // Go's MySQL driver takes `user:password@tcp(…)`, and Oracle's takes `thin:user/password@…`.
        let rest = (is_colon && !name.is_empty()).then(|| nearby(after))?;
        let (start, end) =
            if name == "thin" { (rest.find('/')? + 1, rest.find('@')?) } else { (0, rest.find("@tcp(")?) };
        return Some(Secret::bare(sign.end + start, end.checked_sub(start)?));
    }
    let secret = value_after(text, sign.end + usize::from(after.starts_with('>')), name);
    let value = &text[secret.value.clone()];
    let is_prose = is_colon && secret.value == secret.with_quotes && is_word(value) && !ends_in(name, CHOSEN);
    let is_folder = name == "PWD" && value.starts_with('/');
    (!is_prose && !is_folder).then_some(secret)
}

/// The second of a pair such as `["Authorization", "…"]` or `{"name": "password", "value": "…"}`, whose comma is `at`.
fn paired_value(text: &str, at: usize) -> Option<Secret> {
    let quoted = text[..at].strip_suffix(['"', '\''])?.trim_end_matches('\\');
    let name = Some(last_word(quoted)).filter(|name| opens_something(name))?;
    let opening = quoted[..quoted.len() - name.len()].trim_end_matches(is_quote).trim_end();
    let after = text[at + 1..].trim_start();
    let value = match strip_ending(nearby(after.trim_start_matches(is_quote)).trim_end_matches('\\'), "value") {
        Some("") if opening.ends_with(':') => after.split_once(':')?.1,
        _ => Some(after).filter(|after| opening.ends_with(['[', '(']) && after.starts_with(is_quote))?,
    };
    Some(value_after(text, text.len() - value.len(), name))
}

/// The contents of an XML element that is named as a secret, whose opening tag ends `at`.
fn element_value(text: &str, at: usize) -> Option<Secret> {
    let (_, tag) = text[text.ceil_char_boundary(at.saturating_sub(REACH))..at].rsplit_once('<')?;
    let name = tag.split(' ').next().filter(|name| is_secret_name(last_word(name)) && !name.starts_with('/'))?;
    // Mining takes a closing tag for a path.
    let end = [format!("</{name}"), "<<*>".to_owned(), "</".to_owned()].iter().find_map(|end| text[at..].find(end))?;
    (!tag.ends_with('/') && !tag.contains('>')).then(|| Secret::bare(at + 1, end - 1))
}

/// The secret that the byte at `at` leads into, if any.
fn secret_at(text: &str, at: usize) -> Option<Secret> {
    let (before, after) = (text.get(..at)?, text.get(at + 1..)?);
    match text.as_bytes()[at] {
        b':' if after.starts_with("//") => url_credentials(text, at + 3),
        b':' if after.starts_with(':') || before.ends_with(':') => None,
        b':' if after.starts_with(r"\/\/") => url_credentials(text, at + 5),
        b'=' | b':' => field_value(text, at..at + 1),
        b'%' if after.get(..2)?.eq_ignore_ascii_case("3D") => field_value(text, at..at + 3),
        b',' => paired_value(text, at),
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
        b'>' => element_value(text, at),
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
    places_in(text).filter(|secret| !secret.value.is_empty())
}

/// The same, with the empty value of any `password=`.
pub(super) fn places_in(text: &str) -> impl Iterator<Item = Secret> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let is_secret = |at: usize, secret: &Secret| match &text[secret.value.clone()] {
            "" => text.as_bytes()[at] == b'=',
            value => !is_outcome(value),
        };
        let mut signs = (from..text.len())
            .filter(|&at| matches!(text.as_bytes()[at], b':' | b'=' | b' ' | b'>' | b'e' | b'%' | b','));
        let secret = signs.find_map(|at| secret_at(text, at).filter(|secret| is_secret(at, secret)))?;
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
            ("\x1b[36mpassword\x1b[0m=hunter", "password=***"),
            ("<password><![CDATA[a]]></password>", "<password>***</password>"),
            (r#"<w:Password Type="Text">a</w:Password>"#, r#"<w:Password Type="Text">***</w:Password>"#),
            ("user[password]=a user%5Bpassword%5D=b", "user[password]=*** user%5Bpassword%5D=***"),
            ("?next=%2Fa%3Ftoken%3Dabc", "?next=%2Fa%3Ftoken%3D***"),
            ("https://abc@host/a.git", "https://***@host/a.git"),
            (r"postgres:\/\/ada:abc@db", r"postgres:\/\/ada:***@db"),
            ("postgres://ada:a/b@db/x", "postgres://ada:***@db/x"),
            ("ada:abc@tcp(db:3306)/x", "ada:***@tcp(db:3306)/x"),
            ("jdbc:oracle:thin:scott/abc@db", "jdbc:oracle:thin:scott/***@db"),
            ("[('Authorization', 'Basic abc')]", "[('Authorization', '***')]"),
            (r#"{"name":"password","value":"abc"}"#, r#"{"name":"password","value":"***"}"#),
            (r#"token: Some("abc")"#, r#"token: Some("***")"#),
            (r#"Authorization: Digest user="a", response="b" sent"#, "Authorization: *** sent"),
            (
                "secretkey=a password_confirmation=b password: hunter",
                "secretkey=*** password_confirmation=*** password: ***",
            ),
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
            "Authorization: declined, token:issued password=expired PWD=/home/ada",
            "Failed to refresh token: connection refused",
            "GET http://host:8080?email=ada@example.com processInstanceKey=7",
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

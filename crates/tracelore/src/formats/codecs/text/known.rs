//! Lines of text with a fixed frame around their message: syslog's, a container runtime's, or a shell's.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::shown_message;
use crate::formats::codecs::json::documents::{members, scalar};
use crate::formats::codecs::{Codec, Conventions, Evidence, Head, Parser, Reader};
use crate::formats::infer::{Header, is_message};
use crate::formats::source::{Block, Fault, after_last_line};
use crate::log::Severity;
use crate::log::record::{Problem, RecordSink};
use crate::words::without_colours;

/// One way to frame a message. Its named groups are fields, and the message is all that follows the match.
struct LineFrame {
    pattern: &'static str,
    /// Whether the message is on the next line.
    stands_above: bool,
    /// An entry, and its message.
    #[cfg(test)]
    sample: [&'static str; 2],
}

/// `priority` is syslog's, and `partial` marks a message that goes on in the next line.
const FRAMES: [LineFrame; 4] = [
    // RFC 5424
    LineFrame {
        pattern: r#"^<(?<priority>\d{1,3})>1 (?<time>\S+) (?:-|(?<host>\S+)) (?:-|(?<program>\S+)) (?:-|(?<pid>\S+)) (?:-|(?<kind>\S+)) (?:-|(?<data>(?:\[(?:[^\]"]|"(?:[^"\\]|\\.)*")*\])+))(?: \x{feff}?|$)"#,
        stands_above: false,
        #[cfg(test)]
        sample: [r#"<164>1 2003-10-11T22:14:15.003Z elm pumpd - ID47 [a@1 b="\]"] valve stuck"#, "WARNING valve stuck"],
    },
    // The Container Runtime Interface, which Kubernetes uses
    LineFrame {
        pattern: r"^(?<time>\d{4}-\d\d-\d\dT\S+) (?<stream>stdout|stderr) (?:(?<partial>P)|F)(?: |$)",
        stands_above: false,
        #[cfg(test)]
        sample: ["2024-01-02T03:04:05Z stderr P valve st\n2024-01-02T03:04:05Z stderr F uck", "valve stuck"],
    },
    // Docker Compose, around JSON
    LineFrame {
        pattern: r"^(?<service>[\w.-]+[-_]\d+) +\| ",
        stands_above: false,
        #[cfg(test)]
        sample: [r#"pump-1  | {"ts":1700000000,"level":"error","msg":"valve stuck"}"#, "ERROR valve stuck"],
    },
    // Bash's history
    LineFrame {
        pattern: r"^#(?<time>\d{10})$",
        stands_above: true,
        #[cfg(test)]
        sample: ["#1700000000\nmake all", "make all"],
    },
];

static PATTERNS: LazyLock<[Regex; FRAMES.len()]> =
    LazyLock::new(|| FRAMES.map(|frame| Regex::new(frame.pattern).expect("the patterns are sound")));

pub const CODEC: Codec = Codec {
    // A model that was learned from these lines as plain text goes on reading them so.
    evidence: &[(Evidence::Syntax, |head| {
        head.earlier_format() != Some(crate::log::Format::Text) && Framed::of(head).is_some()
    })],
    reader: Reader::Text(|head| {
        Ok(Box::new(Framed::of(head).ok_or_else(|| Fault::in_file("its lines have no known frame; drop ⟨format⟩"))?))
    }),
    is_by_line: true,
    ..Codec::DEFAULT
};

struct Framed {
    pattern: &'static Regex,
    has_time: bool,
    stands_above: bool,
}

impl Framed {
    fn of(head: &Head) -> Option<Self> {
        let first = without_colours(head.block.lines().next()?.1);
        let could_be = first.starts_with(['<', '#']) || first.contains(" std") || first.contains("| {");
        let (frame, pattern) =
            FRAMES.iter().zip(could_be.then(|| &*PATTERNS)?).find(|(_, pattern)| pattern.is_match(&first))?;
        let has_time = pattern.capture_names().any(|name| name == Some("time"));
        Some(Self { pattern, has_time, stands_above: frame.stands_above })
    }

    /// Where a frame has no time, only a line with a record of its own can start an entry.
    fn starts_entry(&self, line: &str) -> bool {
        self.pattern.find(line).is_some_and(|frame| self.has_time || members(&line[frame.end()..]).is_some())
    }

    fn is_partial(&self, line: &str) -> bool {
        line.contains(" P ") && self.pattern.captures(line).is_some_and(|frame| frame.name("partial").is_some())
    }

    fn write_message(&self, message: &str, sink: &mut impl RecordSink) -> Result<(), Problem> {
        let (members, key) = (members(message).unwrap_or_default(), sink.key("message"));
        let names: Vec<String> = members.keys().cloned().collect();
        let (text, time) = (names.iter().find(|name| is_message(name)), Header(&names).time());
        for (name, value) in members.iter().filter(|&(name, _)| Some(name) != text) {
            let is_time = Some(name) == time.as_ref();
            let key = sink.key(if !is_time {
                name
            } else if self.has_time {
                "logged"
            } else {
                "time"
            });
            sink.field(key, &scalar(value))?;
        }
        let message = text.map_or(Cow::from(message), |name| scalar(members[name]));
        sink.field(key, shown_message(&message))
    }
}

impl Parser for Framed {
    fn conventions(&self) -> Conventions {
        Conventions { has_standard_names: true, event: Some("message"), ..Conventions::default() }
    }

    /// Before the last line that starts an entry, and does not complete one.
    fn boundary(&self, bytes: &[u8]) -> Option<usize> {
        let mut end = after_last_line(bytes)?;
        let text = |from: usize, to: usize| String::from_utf8_lossy(&bytes[from..to - 1]);
        loop {
            let start = after_last_line(&bytes[..end - 1])?;
            let before = after_last_line(&bytes[..start - 1]).unwrap_or(0);
            if self.starts_entry(&without_colours(&text(start, end))) && !self.is_partial(&text(before, start)) {
                return Some(start);
            }
            end = start;
        }
    }

    fn parse(&self, block: Block, sink: &mut impl RecordSink) -> Result<(), Fault> {
        let block = Block { text: &without_colours(block.text), ..block };
        // A copy has its own scratch space, so threads do not wait for each other.
        let (pattern, more_key) = (self.pattern.clone(), sink.key("more"));
        let names = pattern.capture_names().enumerate().filter_map(|(group, name)| Some((group, name?)));
        let groups: Vec<_> = names
            .filter(|(_, name)| *name != "partial")
            .map(|(group, name)| (group, name == "priority", sink.key(if name == "priority" { "level" } else { name })))
            .collect();
        let (mut lines, mut found) = (block.lines().peekable(), pattern.capture_locations());
        while let Some((number, line)) = lines.next() {
            let Some(frame) =
                pattern.captures_read(&mut found, line).filter(|_| self.has_time || self.starts_entry(line))
            else {
                sink.other_lines(1, false);
                continue;
            };
            let (mut message, mut latest, mut more) = (Cow::from(&line[frame.end()..]), line, String::new());
            while self.is_partial(latest)
                && let Some((_, next)) = lines.next()
            {
                message.to_mut().push_str(pattern.find(next).map_or(next, |frame| &next[frame.end()..]));
                latest = next;
            }
            if self.stands_above
                && let Some((_, next)) = lines.next_if(|(_, next)| !self.starts_entry(next))
            {
                message = next.into();
            }
            while let Some((_, next)) = lines.next_if(|(_, next)| !self.starts_entry(next)) {
                more.extend([next, "\n"]);
            }
            sink.other_lines(more.lines().count(), true);
            let mut write = || {
                for &(group, is_priority, key) in &groups {
                    let value = found.get(group).map_or("", |(start, end)| &line[start..end]);
                    let level = is_priority
                        .then(|| value.parse().ok())
                        .flatten()
                        .map(|number| Severity::NAMES[Severity::of_priority(number) as usize]);
                    sink.field(key, level.unwrap_or(value))?;
                }
                self.write_message(&message, sink)?;
                sink.field(more_key, &more).and_then(|()| sink.end_record(number))
            };
            write().map_err(Fault::at(number))?;
        }
        Ok(())
    }
}

#[test]
fn every_frame_reads_its_sample() {
    for LineFrame { sample: [entry, message], .. } in FRAMES {
        let log = crate::formats::read_from("log", entry.as_bytes(), &Default::default(), &crate::Silent).unwrap();
        assert_eq!((log.event_count(), log.event_name(0), log.time(0).is_some()), (1, message, true));
    }
}

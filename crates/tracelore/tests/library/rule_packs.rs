use tracelore::formats::{ReadOptions, RuleChoice};

use crate::support::*;

fn tacview(events: &[(u32, String, &str, String)]) -> String {
    let event = |(time, subject, action, rest): &(u32, String, &str, String)| {
        format!(
            "<Event><Time>{time}</Time><PrimaryObject {subject}</PrimaryObject><Action>{action}</Action>{rest}</Event>\n"
        )
    };
    let events: String = events.iter().map(event).collect();
    format!(
        "<?xml version=\"1.0\"?><TacviewDebriefing Version=\"1.2.6\"><Events>\n{events}</Events></TacviewDebriefing>"
    )
}

fn sortie() -> String {
    let unit = |id: u32, kind: &str| format!("ID=\"{id}\"><Type>{kind}</Type><Name>A &amp; B</Name>");
    let weapon = |id: u32, kind: &str| {
        format!(
            "<SecondaryObject ID=\"{id}\"><Type>{kind}</Type><Name>{kind}</Name><Parent>1</Parent></SecondaryObject>"
        )
    };
    tacview(&[
        (10, unit(1, "Aircraft"), "HasFired", weapon(50, "Missile")),
        (20, unit(1, "Aircraft"), "HasFired", weapon(60, "Shell")),
        (21, unit(2, "Tank"), "HasBeenHitBy", weapon(63, "Shell")),
        (30, unit(2, "Tank"), "HasBeenHitBy", weapon(50, "Missile")),
        (30, unit(50, "Missile"), "HasBeenDestroyed", String::new()),
        (31, unit(2, "Tank"), "HasBeenDestroyed", String::new()),
        (141, unit(3, "Tank"), "HasBeenHitBy", weapon(64, "Shell")),
    ])
}

#[test]
fn tacview_hits_are_traced_by_weapon_or_inferred_from_the_shooter() {
    let log = read(sortie());
    let wanted = [
        "2 5 cause weapon(50) certain",
        "3 4 cause recent_fire_of(1, Shell) inferred",
        "4 7 cause hit(2) certain",
        "5 7 cause hit(2) certain",
    ];
    assert_eq!(links(&log), wanted);
    assert_eq!(
        outline(&log),
        ["A & B #1: fired_Missile fired_Shell+10", "A & B #2: was_hit was_hit+9 was_destroyed+1", "A & B #3: was_hit"]
    );
    assert_eq!(log.causal_graph().unwrap().gaps()[0].to_string(), "needed recent_fire(1), which had expired");
}

#[test]
fn a_tacview_loss_says_what_kind_it_was_and_who_caused_it() {
    let unit = |id: u32, kind: &str, side: &str| {
        format!("ID=\"{id}\"><Type>{kind}</Type><Name>N</Name><Coalition>{side}</Coalition>")
    };
    let shooter = format!("<SecondaryObject {}</SecondaryObject>", unit(1, "Aircraft", "Allies"));
    let log = read(tacview(&[
        (1, unit(5, "Aircraft", "Allies"), "HasTakenOff", String::new()),
        (
            2,
            unit(1, "Aircraft", "Allies"),
            "HasFired",
            format!("<SecondaryObject {}</SecondaryObject>", unit(9, "Shell", "Allies")),
        ),
        (3, unit(2, "Aircraft", "Enemies"), "HasBeenDestroyed", shooter.clone()),
        (4, unit(3, "Aircraft", "Allies"), "HasBeenDestroyed", shooter.clone()),
        (5, unit(4, "Tank", "Enemies"), "HasBeenDestroyed", shooter),
        (6, unit(5, "Aircraft", "Allies"), "HasBeenDestroyed", String::new()),
    ]));
    let nodes = rows(tracelore::report::GraphExport { graph: log.causal_graph().unwrap(), episodes: None }.nodes());
    let key: Vec<[&str; 2]> = nodes.iter().filter(|row| row[6] == "true").map(|row| [&*row[2], &row[7]]).collect();
    assert_eq!(
        key,
        [
            ["lost_in_flight", ""],
            ["was_shot_down", "N #1"],
            ["destroyed_by_own_side", "N #1"],
            ["was_destroyed", "N #1"]
        ]
    );
}

#[test]
fn tacview_reads_without_rules_and_is_refused_if_cut_short() {
    let log = try_read(sortie(), &ReadOptions { rules: RuleChoice::None, ..ReadOptions::default() }).unwrap();
    assert_eq!(outline(&log)[0], "1: HasFired HasFired+10");
    let text = sortie();
    for end in [text.find("</Events>").unwrap(), text.rfind("<Action>").unwrap()] {
        assert!(try_read(&text[..end], &ReadOptions::default()).unwrap_err().to_string().contains("cut short"));
    }
}

#[test]
fn a_kill_leads_back_to_that_rounds_attacks_only() {
    let (ann, bob) = ("\"Ann <3<1><BOT><CT>\" [1 2 3]", "\"Bob<2><BOT><TERRORIST>\" [4 5 6]");
    let [attack, kill] = ["attacked", "killed"].map(|verb| format!("{ann} {verb} {bob} with \"knife\""));
    let (round, chat) = ("World triggered \"Round_Start\"".to_owned(), format!("\"Bob<2><BOT><CT>\" say \"{kill}\""));
    let lines = [&round, &attack, &round, &kill, &attack, &chat, &attack, &kill];
    let log = read(
        lines.iter().enumerate().map(|(at, line)| format!("L 03/04/2020 - 10:00:0{at}: {line}\n")).collect::<String>(),
    );
    assert_eq!(links(&log)[1..], ["5 8 cause wound(Bob) certain", "7 8 cause wound(Bob) certain"]);
    assert_eq!(
        rows(log.causal_graph().unwrap().gap_table())[0][..5],
        ["4", "Ann <3", "kill", "wound(Bob)", "cancelled"]
    );
    assert_eq!(log.time(0).unwrap(), "2020-03-04T10:00:00");
}

#[test]
fn a_log_that_merely_has_orders_is_not_taken_for_an_exercise() {
    for text in ["time,event,unit\n1,order,a\n2,path,a\n", "time,event,unit,goal\n1,order,a,x\n2,pay,a,\n3,ship,a,\n"] {
        assert!(read(text).causal_graph().is_none());
    }
}

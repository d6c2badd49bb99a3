//! A known generator for the detection tests: parts go through a workshop, and some are made to go wrong.

use rand::RngExt;

use crate::support::random;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    None,
    Skips,
    Dawdles,
    Stops,
    Stranger,
    ExtraScrews,
    /// One of many small changes to the order.
    Noise,
}

/// The rows of `parts` parts, one starting every 20 s, in time order.
pub fn workshop(parts: usize, seed: u64, fault_of: impl Fn(usize) -> Fault) -> String {
    let (mut random, mut rows) = (random(seed), Vec::new());
    for part in 0..parts {
        let (fault, is_steel) = (fault_of(part), part % 2 == 0);
        let mut steps = vec!["load", "cut", if random.random_bool(0.7) { "drill" } else { "punch" }];
        steps.extend(vec!["screw"; if fault == Fault::ExtraScrews { 6 } else { 4 }]);
        steps.extend(random.random_bool(0.3).then_some("polish"));
        steps.extend(["inspect", "pack"]);
        let [one, other] = [(); 2].map(|()| random.random_range(0..steps.len()));
        match fault {
            Fault::Skips => steps.retain(|&step| step != "cut"),
            Fault::Stops => steps.truncate(2),
            Fault::Stranger => steps.insert(2, "jam"),
            Fault::Noise => steps.insert(one, ["load", "cut", "drill", "pack", "jam", "wait", "call"][other % 7]),
            _ => {}
        }
        let mut time = 20.0 * part as f64;
        for step in steps {
            let usual = if step == "inspect" && is_steel { 30.0 } else { 3.0 };
            time += usual
                * random.random_range(0.7..1.3)
                * if fault == Fault::Dawdles && step == "pack" { 100.0 } else { 1.0 };
            let metal = if is_steel { "steel" } else { "tin" };
            rows.push((time, format!("p{part},{step},{:.1},{metal}\n", 1.7e9 + time)));
        }
    }
    rows.sort_by(|one, other| one.0.total_cmp(&other.0));
    rows.into_iter().fold("case,event,time,metal\n".to_owned(), |text, (_, row)| text + &row)
}

pub fn clean(parts: usize, seed: u64) -> String {
    workshop(parts, seed, |_| Fault::None)
}

/// Parts 10 to 50, in steps of 10, each have one fault.
pub fn one_of_each(part: usize) -> Fault {
    let faults = [Fault::Skips, Fault::Dawdles, Fault::Stops, Fault::Stranger, Fault::ExtraScrews];
    faults.into_iter().zip([10, 20, 30, 40, 50]).find(|(_, at)| *at == part).map_or(Fault::None, |(fault, _)| fault)
}

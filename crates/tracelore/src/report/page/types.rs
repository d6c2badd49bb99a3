//! Keeps `types.d.ts` true to the structs that are written into the page.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

#[derive(Default)]
struct Declarations(BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let config = Config::default();
        if T::output_path().is_some() {
            self.0.insert(T::ident(&config), T::docs().unwrap_or_default() + &T::decl(&config) + "\n\n");
            T::visit_dependencies(self);
        }
    }
}

#[test]
fn the_scripts_types_are_those_of_the_structs() {
    let (mut declarations, path) =
        (Declarations::default(), concat!(env!("CARGO_MANIFEST_DIR"), "/src/report/page/types.d.ts"));
    declarations.visit::<super::Data>();
    let heading = "// Generated from the structs of this folder by `UPDATE_TYPES=1 cargo test scripts_types`.\n\n";
    let text = heading.to_owned() + &declarations.0.into_values().collect::<String>();
    let wanted: String = text.trim_end().lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
    if std::env::var_os("UPDATE_TYPES").is_some() {
        std::fs::write(path, &wanted).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == wanted, "run `UPDATE_TYPES=1 cargo test scripts_types`");
}

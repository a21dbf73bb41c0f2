//! `autostart`. .ci/steps/autostart.sh has systemd verify the unit.
#![cfg(target_os = "linux")]

use super::*;

const UNIT: &str = "home/.config/systemd/user/tagcube.service";
const LINK: &str = "home/.config/systemd/user/default.target.wants/tagcube.service";

#[test]
fn it_installs_and_removes_the_unit_that_it_prints_and_no_other() {
    let sandbox = Sandbox::new();
    let printed = sandbox.ok("autostart --print").out;
    assert_says(
        &printed,
        &[&format!(r#""start" "--no-open" "--config={}""#, sandbox.path(CONFIG).display())],
    );
    assert!(!sandbox.path("home").exists());
    for _ in 0..2 {
        sandbox.ok("autostart");
        assert!(sandbox.read(LINK) == printed && sandbox.path(CONFIG).exists());
    }
    assert_says(&sandbox.ok("autostart --remove").err, &["Removed"]);
    assert!(!sandbox.path(UNIT).exists() && !sandbox.path(LINK).is_symlink());
    assert_says(&sandbox.ok("autostart --remove").err, &["was not set"]);

    sandbox.write(UNIT, "# Mine");
    for args in ["autostart", "autostart --remove"] {
        assert_says(&sandbox.exits(1, args).err, &["left alone"]);
        assert_eq!(sandbox.read(UNIT), "# Mine");
    }
}

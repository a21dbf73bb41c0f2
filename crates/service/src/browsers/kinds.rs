//! The browsers whose bookmarks can be read, and where each keeps its profiles.

use std::path::PathBuf;

/// How a browser stores its bookmarks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Firefox,
    Chrome,
}

impl Family {
    /// The files of a profile that hold bookmarks. Chrome keeps those of a signed-in account apart.
    pub fn files(self) -> &'static [&'static str] {
        match self {
            Self::Firefox => &["places.sqlite"],
            Self::Chrome => &["Bookmarks", "AccountBookmarks"],
        }
    }
}

#[derive(Debug)]
pub struct Browser {
    /// The value of `kind` in the config.
    pub kind: &'static str,
    pub name: &'static str,
    pub family: Family,
    /// On Linux and the BSDs, under the folder for configs.
    config: &'static [&'static str],
    /// On Linux and the BSDs, under the home folder. Snap and Flatpak packages keep their files here.
    home: &'static [&'static str],
    /// Under `~/Library/Application Support`.
    macos: &'static [&'static str],
    /// Under `AppData`.
    windows: &'static [&'static str],
}

pub const BROWSERS: &[Browser] = &[
    Browser {
        kind: "firefox",
        name: "Firefox",
        family: Family::Firefox,
        config: &["mozilla/firefox"],
        home: &[
            ".mozilla/firefox",
            ".mozilla/firefox-esr",
            "snap/firefox/common/.mozilla/firefox",
            ".var/app/org.mozilla.firefox/.mozilla/firefox",
            ".var/app/org.mozilla.firefox/config/mozilla/firefox",
        ],
        macos: &["Firefox"],
        windows: &["Roaming/Mozilla/Firefox"],
    },
    Browser {
        kind: "chrome",
        name: "Chrome",
        family: Family::Chrome,
        config: &["google-chrome", "google-chrome-beta", "google-chrome-unstable"],
        home: &[".var/app/com.google.Chrome/config/google-chrome"],
        macos: &["Google/Chrome", "Google/Chrome Beta"],
        windows: &["Local/Google/Chrome/User Data", "Local/Google/Chrome Beta/User Data"],
    },
    Browser {
        kind: "chromium",
        name: "Chromium",
        family: Family::Chrome,
        config: &["chromium"],
        home: &["snap/chromium/common/chromium", ".var/app/org.chromium.Chromium/config/chromium"],
        macos: &["Chromium"],
        windows: &["Local/Chromium/User Data"],
    },
    Browser {
        kind: "edge",
        name: "Edge",
        family: Family::Chrome,
        config: &["microsoft-edge"],
        home: &[".var/app/com.microsoft.Edge/config/microsoft-edge"],
        macos: &["Microsoft Edge"],
        windows: &["Local/Microsoft/Edge/User Data"],
    },
    Browser {
        kind: "brave",
        name: "Brave",
        family: Family::Chrome,
        config: &["BraveSoftware/Brave-Browser"],
        home: &[
            "snap/brave/current/.config/BraveSoftware/Brave-Browser",
            ".var/app/com.brave.Browser/config/BraveSoftware/Brave-Browser",
        ],
        macos: &["BraveSoftware/Brave-Browser"],
        windows: &["Local/BraveSoftware/Brave-Browser/User Data"],
    },
    Browser {
        kind: "vivaldi",
        name: "Vivaldi",
        family: Family::Chrome,
        config: &["vivaldi"],
        home: &["snap/vivaldi/current/.config/vivaldi", ".var/app/com.vivaldi.Vivaldi/config/vivaldi"],
        macos: &["Vivaldi"],
        windows: &["Local/Vivaldi/User Data"],
    },
    Browser {
        kind: "opera",
        name: "Opera",
        family: Family::Chrome,
        config: &["opera"],
        home: &["snap/opera/current/.config/opera", ".var/app/com.opera.Opera/config/opera"],
        macos: &["com.operasoftware.Opera"],
        windows: &["Roaming/Opera Software/Opera Stable"],
    },
];

impl Browser {
    pub fn of_kind(kind: &str) -> Option<&'static Self> {
        BROWSERS.iter().find(|browser| browser.kind == kind)
    }

    /// The folders in which this browser may keep its profiles on this machine.
    pub fn roots(&self) -> Vec<PathBuf> {
        let Some(home) = std::env::home_dir() else { return Vec::new() };
        let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let bases = if cfg!(target_os = "macos") {
            vec![(home.join("Library/Application Support"), self.macos)]
        } else if cfg!(windows) {
            vec![(home.join("AppData"), self.windows)]
        } else {
            vec![
                (variable("XDG_CONFIG_HOME").unwrap_or(home.join(".config")), self.config),
                (home, self.home),
            ]
        };
        bases.iter().flat_map(|(base, paths)| paths.iter().map(|path| base.join(path))).collect()
    }
}

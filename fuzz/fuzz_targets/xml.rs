//! del.icio.us XML. Whatever is read must be written as XML that reads again, with as many posts.
#![no_main]

use tagcube_posts::Profile;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    tagcube_fuzz::read("", data, Default::default());
    if let Ok(profile) = Profile::read(data) {
        let mut xml = Vec::new();
        profile.write(&mut xml).unwrap();
        let again = Profile::read(xml.as_slice()).unwrap();
        assert_eq!((again.header, again.posts.len()), (profile.header, profile.posts.len()));
    }
});

use crate::Folder;

#[test]
fn instructions_stand_at_successive_addresses() {
    let folder = Folder::new();
    let (text, words) = ("BRA 0x100\nBRA 0x100\n", "4003ffffe0001de7\n4003ffffc0001de7\n");
    assert_eq!(folder.feed("encode --at 0x100", text).text(), words);
    assert_eq!(folder.feed("decode --at 256", words).text(), text);
}

#[test]
fn the_spelling_can_be_chosen() {
    let folder = Folder::new();
    assert_eq!(folder.run("decode 0x4800fffffc101c03 --syntax cuda4").text(), "IADD R0, R1, 0xfffff\n");
    assert_eq!(folder.run("decode 4800fffffc101c03 --syntax cuda5").text(), "IADD R0, R1, -0x1\n");
}

#[test]
fn any_word_survives_decode_and_encode() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    for (arch, digits) in [("sm_20", 16), ("sm_30", 16), ("sm_90", 32)] {
        let words: String =
            (0..2000).map(|_| format!("{:0digits$x}\n", random.u128(..) >> (128 - 4 * digits))).collect();
        folder.write("text", folder.feed(&format!("decode --arch {arch}"), &words).bytes());
        let back = folder.run(&format!("text --format hex --arch {arch} --syntax cuda4"));
        assert_eq!(String::from_utf8(back.stdout).unwrap(), words, "{}", back.stderr);
    }
}

#[test]
fn a_word_of_the_wrong_length_is_refused() {
    Folder::new().run("decode 2800000004001de").fails(1, "16 hex digits");
    Folder::new().run("decode --arch sm_90 2800000004001de4").fails(1, "32 hex digits");
}

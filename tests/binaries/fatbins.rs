//! The fatbins were made by NVIDIA's `fatbinary` from the cubins beside them.

use asfermi::EmbeddedCubin;

use crate::fixture;

fn contents(file: &[u8]) -> Vec<(String, Vec<u8>)> {
    let cubins = EmbeddedCubin::all_in(file).unwrap();
    cubins.iter().map(|cubin| (cubin.architecture().into(), cubin.bytes().unwrap().into())).collect()
}

fn cubins(names: &[&str]) -> Vec<(String, Vec<u8>)> {
    names.iter().map(|name| (name.split('.').nth(1).unwrap().into(), fixture(&format!("{name}.cubin")))).collect()
}

fn error(file: &[u8]) -> String {
    let read =
        EmbeddedCubin::all_in(file).and_then(|cubins| cubins.iter().try_for_each(|cubin| cubin.bytes().map(drop)));
    read.unwrap_err().to_string()
}

#[test]
fn every_kind_of_compression_gives_the_cubins_that_went_in() {
    for name in ["plain", "lz4", "zstd", "group"] {
        assert!(contents(&fixture(&format!("{name}.fatbin"))) == cubins(&["square.sm_80", "square.sm_90a"]), "{name}");
    }
}

#[test]
fn a_library_and_an_archive_give_the_cubins_of_all_their_fatbins() {
    let (library, expected) = (fixture("kernels.so"), cubins(&["square.sm_80", "square.sm_90a", "count.sm_80"]));
    assert!(contents(&library) == expected);
    let header = format!("!<arch>\n{:16}{:12}{:6}{:6}{:8}{:<10}`\n", "kernels.o/", "0", "0", "0", "644", library.len());
    assert!(contents(&[header.as_bytes(), &library].concat()) == expected);
}

#[test]
fn files_without_cubins_say_what_they_are() {
    assert!(error(&fixture("ptx.fatbin")).contains("PTX"));
    assert!(error(b"MOV R0, R1; MOV R1, R2").contains("not a cubin, a fatbin"));
    assert!(error(b"!<arch>\n        ").contains("corrupt archive"));
    let mut library = fixture("kernels.so");
    let name = library.windows(10).position(|bytes| bytes == b".nv_fatbin").unwrap();
    library[name + 1] = b'x';
    assert!(error(&library).contains("no NVIDIA GPU code"));
}

#[test]
fn every_truncation_is_an_error() {
    for name in ["lz4.fatbin", "zstd.fatbin", "group.fatbin", "kernels.so"] {
        let file = fixture(name);
        for length in 16..file.len() {
            assert!(error(&file[..length]).contains("truncated"), "{name} cut to {length}");
        }
    }
}

#[test]
fn a_false_size_is_refused() {
    /// Where the first entry gives its size once decompressed.
    const SIZE: usize = 16 + 56;
    for name in ["lz4.fatbin", "zstd.fatbin"] {
        for (size, cause) in [(100, "corrupt"), (1 << 29, "does not decompress to the size"), (u64::MAX, "limit")] {
            let mut file = fixture(name);
            file[SIZE..SIZE + 8].copy_from_slice(&size.to_le_bytes());
            assert!(error(&file).contains(cause), "{name}, {size}: {}", error(&file));
        }
    }
}

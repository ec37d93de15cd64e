use lendwatt_nice::Mode;
use tempfile::TempDir;

use super::*;
use crate::file::Collection;
use crate::merge::Merged;
use crate::testing::{source, subject};

const NOTHING_IN_HAND: [Unfinished<u8>; 0] = [];

/// Base 9 has four pieces of three numbers.
fn open(folder: &TempDir, part: &str) -> PartFile {
    let file = PartFile::open(folder.path(), subject(9, Mode::Detailed), part.parse().unwrap()).unwrap();
    assert!(file.try_lock());
    file
}

fn remaining(file: &mut PartFile) -> Vec<u128> {
    file.load().unwrap().remaining.collect()
}

fn search(file: &mut PartFile, numbers: &[u128], source: &Source) {
    let piece = |&number| file.subject().search_at_once(file.assignment().piece(number)).unwrap();
    let pieces = numbers.iter().map(|number| (source.clone(), piece(number))).collect();
    file.save(pieces, &NOTHING_IN_HAND).unwrap();
}

fn merged(folder: &TempDir) -> Merged {
    let collection = Collection::read(&[folder.path().into()]);
    assert!(collection.searches().flatten().all(|file| file.damaged == 0));
    Merged::all_of(collection.searches().next().unwrap(), &[]).unwrap().remove(0)
}

fn failure(host: &str, device: &str) -> Failure {
    Failure { host: host.into(), devices: vec![device.into()], time: Timestamp::now() }
}

#[test]
fn a_file_that_is_cut_anywhere_keeps_its_whole_lines_and_can_be_finished() {
    let folder = TempDir::new().unwrap();
    let source = source("here", "card");
    let mut file = open(&folder, "1/1");
    assert_eq!(remaining(&mut file), [0, 1, 2, 3]);
    search(&mut file, &[0, 1, 2, 3], &source);
    let text = fs::read_to_string(file.path()).unwrap();
    let line_ends = Vec::from_iter(text.match_indices('\n').map(|(at, _)| at));
    for length in (line_ends[0]..=text.len()).filter(|length| length % 7 == 0 || line_ends.contains(length)) {
        fs::write(file.path(), &text[..length]).unwrap();
        let whole_pieces = line_ends[2..].iter().filter(|&&end| end <= length).count() as u128;
        let left = remaining(&mut file);
        assert_eq!(left, Vec::from_iter(whole_pieces..4));
        search(&mut file, &left, &source);
        let merged = merged(&folder);
        assert_eq!((merged.coverage.unsearched, merged.coverage.searched_twice), (0, 0));
    }
}

#[test]
fn a_damaged_line_costs_its_piece_alone() {
    let folder = TempDir::new().unwrap();
    let mut file = open(&folder, "1/1");
    remaining(&mut file);
    search(&mut file, &[0, 1, 2, 3], &source("here", "card"));
    let text = fs::read_to_string(file.path()).unwrap();
    fs::write(file.path(), text.replace("\n30 3 1 ", "\n30 4 1 ")).unwrap();
    let collection = Collection::read(&[folder.path().into()]);
    assert_eq!(collection.searches().next().unwrap()[0].damaged_lines, [4]);

    assert_eq!(remaining(&mut file), [1]);
    search(&mut file, &[1], &source("there", "card"));
    assert_eq!(merged(&folder).methods[0].1.positions, 12);
}

#[test]
fn nothing_stands_of_a_device_that_fails_later() {
    let folder = TempDir::new().unwrap();
    let faulty = source("here", "card at 1 through cuda");
    let mut first = open(&folder, "1/2");
    remaining(&mut first);
    search(&mut first, &[0], &faulty);
    search(&mut first, &[1], &source("there", "card at 1 through cuda"));
    let in_hand = [Unfinished { number: 0, searchers: faulty.to_vec(), checkpoint: 7u8 }];
    first.save(Vec::new(), &in_hand).unwrap();
    assert_eq!(first.unfinished(), in_hand);

    let mut second = open(&folder, "2/2");
    remaining(&mut second);
    search(&mut second, &[0], &faulty);
    search(&mut second, &[1], &source("here", "card at 10 through cuda"));
    assert_eq!(second.withdraw(failure("here", "card at 1")).unwrap(), 1);
    search(&mut second, &[0], &faulty);
    assert!(!fs::read_to_string(second.path()).unwrap().contains("card at 1 "));
    assert_eq!(remaining(&mut second), [0]);

    // The other part's file still has the line, but the note withdraws it.
    assert_eq!(merged(&folder).with_counts.missing[0].list(), "1-2");
    assert_eq!(remaining(&mut first), [0]);
    assert_eq!(first.unfinished::<u8>(), []);

    let mended = Searcher { since: Timestamp::now() + SignedDuration::from_secs(1), ..faulty[0].clone() };
    search(&mut first, &[0], &[mended].into());
    assert_eq!(merged(&folder).with_counts.missing[0].list(), "2");
}

#[test]
fn a_second_task_is_kept_out_and_is_noticed_if_it_gets_in() {
    let folder = TempDir::new().unwrap();
    let mut first = open(&folder, "1/1");
    let mut second = PartFile::open(folder.path(), first.subject(), Part::WHOLE).unwrap();
    assert!(!second.try_lock());

    remaining(&mut first);
    remaining(&mut second);
    search(&mut first, &[0], &source("here", "card"));
    let piece = second.subject().search_at_once(27..30).unwrap();
    let refusal = second.save(vec![(source("there", "card"), piece)], &NOTHING_IN_HAND).unwrap_err();
    assert!(matches!(refusal.why, Trouble::Changed));
    assert_eq!(merged(&folder).searched(), 3);
}

#[test]
fn a_copy_is_no_second_search() {
    let folder = TempDir::new().unwrap();
    let mut file = open(&folder, "1/1");
    remaining(&mut file);
    search(&mut file, &[3, 2, 1, 0], &source("here", "card"));
    fs::copy(file.path(), folder.path().join("copy")).unwrap();
    assert_eq!(merged(&folder).coverage.searched_twice, 0);

    let mut other = open(&folder, "2/3");
    remaining(&mut other);
    search(&mut other, &[0], &source("there", "card"));
    let merged = merged(&folder);
    assert_eq!((merged.coverage.searched_twice, merged.agreements.values().sum()), (3, 1u64));
    assert_eq!(merged.methods[0].1.counts.iter().sum::<u128>(), 12);
}

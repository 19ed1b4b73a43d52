//! A command about one file leaves the rest of the library alone, so its cost does not grow with that.

#![cfg(target_os = "linux")]

use serde_json::json;

use crate::support::*;

#[test]
fn it_reads_no_other_clip_and_looks_for_no_other_source() {
    let bench = Bench::new();
    bench.small_clip("root/a.mp4", 1);
    bench.write("root/broken.mp4", b"not a movie");
    bench.small_clip("other/b.mp4", 2);
    bench.ok("scan root other --no-thumbnails");
    bench.rename("other", "elsewhere");
    // Whatever reads this clip fails.
    let spoil = "UPDATE clips SET log = '{', doubt = 3
                 WHERE id = (SELECT clip_id FROM locations WHERE path = CAST('b.mp4' AS BLOB))";
    assert_eq!(bench.catalog().execute(spoil, ()), Ok(1));
    for line in [
        "tag root/a.mp4 --rating 4",
        "tag root/a.mp4 --query codec:h264 --keyword sea",
        "mark root/a.mp4 --at 1",
        "undo",
        "export root/a.mp4 --format csv -o a.csv",
        "proxy root/a.mp4 --query rating:4",
        "scan root/a.mp4 --reread",
    ] {
        bench.ok(line);
    }
    assert_eq!(bench.rows("id", "sources WHERE NOT online"), json!([]));
    assert_eq!(bench.rows("id", "locations WHERE reader = 0"), json!([]));
    bench.ok("scan root/broken.mp4 --reread").says("1 file new or changed");
    bench.run("list").exits(1);
}

#[test]
fn the_sources_of_its_other_copies_are_looked_for() {
    let bench = Bench::new();
    bench.small_clip("root/a.mp4", 1);
    bench.copy("root/a.mp4", "other/a.mp4", true);
    bench.ok("scan root other --no-thumbnails");
    bench.rename("other", "elsewhere");
    bench.ok("export root/a.mp4 --format csv -o a.csv");
    assert_eq!(
        bench.rows("online", "(SELECT online FROM sources ORDER BY root)"),
        json!([[0], [1]])
    );
}

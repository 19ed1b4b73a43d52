//! `list` and its query language, and wrong usage.

use serde_json::json;

use crate::support::*;

#[test]
fn words_and_filters_find_the_right_clips() {
    let bench = Bench::new();
    let tags =
        "-metadata creation_time=2024-03-09T14:02:11Z -metadata make=Sony -metadata model=ILME-FX3";
    bench.film("root/Beach/fast.mov", &format!("-f lavfi -i color=s=3840x2160:r=60:d=0.03 {tags}"));
    bench.film("root/City/take 10.mov", &format!("{PICTURE} {TONE} -c:v prores"));
    raw_movie(2).write(&bench.path("root/City/take 9.mov")).unwrap();
    bench.ok("scan root --no-thumbnails");
    bench.ok("tag root/Beach --field Take=1,12");

    let [fast, raw, prores] =
        ["root/Beach/fast.mov", "root/City/take 9.mov", "root/City/take 10.mov"];
    for (query, expected) in [
        ("", &[fast, raw, prores][..]),
        ("city TAKE", &[raw, prores]),
        ("\"take 9\"", &[raw]),
        ("codec:prores", &[prores]),
        ("codec:h264,prores_raw", &[fast, raw]),
        ("fps:>50 res:>=4k date:2024-03 camera:fx3", &[fast]),
        ("fps:29.97", &[prores]),
        ("date:2024-04", &[]),
        ("take:1 take:12 -take:2", &[fast]),
        ("-is:raw -has:audio", &[fast]),
        ("duration:>1s in:City", &[prores]),
        ("'; DROP TABLE clips; %", &[]),
    ] {
        assert_eq!(bench.found(query), expected, "{query}");
    }
    assert_eq!(bench.relative(&bench.ok("list --sort -duration --json").json()[0]["path"]), prores);
    assert_eq!(bench.ok("list city take --json").json().len(), 2);
}

#[test]
fn a_list_ends_with_its_length_and_size_in_which_a_copy_does_not_count() {
    let bench = Bench::new();
    for (name, seconds) in [("a", 4), ("b", 8)] {
        bench.film(&format!("root/{name}.mov"), &format!("-f lavfi -i color=s=64x36:d={seconds}"));
    }
    std::fs::copy(bench.path("root/a.mov"), bench.path("root/copy.mov")).unwrap();
    bench.ok("scan root --no-thumbnails");
    let bytes = ["root/a.mov", "root/b.mov"].map(|it| bench.path(it).metadata().unwrap().len());
    let kilobytes = (bytes[0] + bytes[1]) as f64 / 1000.0;
    bench.ok("list").says(&format!("2 clips, 0:12 long, {kilobytes:.1} kB."));
    bench.ok("list name:b").says("1 clip, 0:08.0 long");
    assert_eq!(bench.ok("list --json").stderr, "");
}

#[test]
fn clips_are_found_by_where_they_were_shot() {
    let bench = Bench::new();
    let sydney = "-metadata location=-33.8568+151.2153/";
    // FFmpeg stores it in another way in each.
    for (name, options) in
        [("a.mov", ""), ("b.mp4", ""), ("c.mp4", "-movflags use_metadata_tags"), ("d.mkv", "")]
    {
        bench.film(&format!("root/{name}"), &format!("-f lavfi -i color=d=0.1 {sydney} {options}"));
    }
    bench.small_clip("root/nowhere.mp4", 1);
    bench.ok("scan root --no-thumbnails");
    assert_eq!(bench.ok("list near: 33.8568° S, 151.2153° E, 5m --json").json().len(), 4);
    assert_eq!(
        bench.list("a.mov")[0]["position"],
        json!({"latitude": -33.8568, "longitude": 151.2153})
    );
    assert_eq!(bench.list("-has:location")[0].get("position"), Some(&json!(null)));
}

#[test]
fn wrong_usage_exits_with_2_and_says_why() {
    let bench = Bench::new();
    for (line, words) in [
        ("list codc:prores", "no filter `codc:`"),
        ("list --jsno", "no such option"),
        ("proxy --query fps:fast", "fps:fast"),
        ("proxy --preset vp9", "h264, prores and dnxhr"),
        ("--memory lots list", "512M"),
        ("--threads 0 list", "--threads"),
        ("frame a.mov -o a.gif", ".png"),
        ("decode a.mov -o null", "--mosaic"),
    ] {
        bench.run(line).exits(2).says(words);
    }
}

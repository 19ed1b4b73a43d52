//! The preview of an entry has its frames and no others, so that a player cannot overshoot.

use crate::support::app::App;
use crate::support::numbered::{OPEN_GROUPS, numbered, numbers_in, times_in};
use crate::support::*;

#[test]
fn a_preview_ends_with_the_frame_that_is_asked_for() {
    let bench = Bench::new();
    let (size, tone) = ("80:48", "-f lavfi -i sine=d=1.2:r=48000");
    let slowing = "-vf setpts=PTS+max(N-20\\,0)/30/TB -fps_mode passthrough";
    bench.film("card/a.mp4", &format!("{} {tone} {OPEN_GROUPS}", numbered("24000/1001", 40, size)));
    bench.film("card/b.mp4", &format!("{} {slowing}", numbered("30", 40, size)));
    for (chapter, options) in [(1, "-frames:v 20"), (2, "-ss 0.8")] {
        let options = format!("{} {options}", numbered("25", 40, size));
        bench.film(&format!("card/GX0{chapter}0007.MP4"), &options);
    }
    raw_movie(40).write(&bench.path("card/raw.mov")).unwrap();
    bench.ok("scan card --no-thumbnails");
    for ffmpeg in each_ffmpeg() {
        let app = App::start(&mut bench.command_with(&ffmpeg, "serve"));
        for clip in bench.list("") {
            let route = format!("clips/{}/preview?index=17&last=24", clip["id"]);
            let file = bench.write("preview.mp4", &app.bytes(&route));
            if clip["codec"] == "prores_raw" {
                assert_eq!(times_in(&file).len(), 8, "{ffmpeg:?}");
            } else {
                let which = (&ffmpeg, &clip["path"]);
                assert_eq!(numbers_in(&ffmpeg, &file), Vec::from_iter(17..=24), "{which:?}");
            }
        }
        app.stop();
    }
}

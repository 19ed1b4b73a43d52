// What every stage shares. A stage has a thread for each thing that it writes.
//
//     strings -> front -> rows -> back -> columns -> front -> weave -> output
//                                          front -> develop -> back -> (scale -> front) -> pack -> output
//
// No loop's length and no index depends on the bitstream, except in `strings`, which checks both.

struct Span {
    first: i32,
    count: i32,
}

// Written by `Plan::describe` and `ProResFrame::upload`, field for field.
struct Job {
    mosaic_size: vec2i,
    red_site: vec2i,
    crop: vec2i,
    source_size: vec2i,
    size: vec2i,
    source_rows: Span,
    rows: Span,
    bands: Span,
    blocks_across: i32,
    // Samples on each side of a block.
    side: i32,
    // Four places in the Bayer cell, or red, green and blue.
    planes: i32,
    format: i32,

    black: f32,
    scales: array<f32, 3>,
    to_rec709: array<array<f32, 3>, 3>,
    knee: f32,
    peak: f32,
    shoulder: f32,

    strings: i32,
    first_codes: array<u32, 5>,
    dc_codes: array<u32, 13>,
    level_codes: array<u32, 95>,
    gap_codes: array<u32, 28>,
    count_codes: array<u32, 15>,
    // By place in the scan: the quantisation weight, and the place in the block.
    weights: array<i32, 64>,
    places: array<i32, 64>,
    basis: array<array<i32, 8>, 8>,
    curve_starts: array<i32, 8>,
    curve_rises: array<i32, 8>,
    // Five words that describe each string, then the strings.
    words: array<u32>,
}

@group(0) @binding(0) var<storage, read> job: Job;
@group(0) @binding(1) var<storage, read_write> front: array<i32>;
@group(0) @binding(2) var<storage, read_write> back: array<i32>;
// A word that is set if the frame is damaged, then the output.
@group(0) @binding(3) var<storage, read_write> output: array<u32>;

struct Thread {
    @builtin(global_invocation_id) id: vec3u,
    @builtin(num_workgroups) groups: vec3u,
}

fn number_of(thread: Thread) -> i32 {
    return i32(thread.id.y * thread.groups.x * 64 + thread.id.x);
}

// Where `columns` puts a linear sample, by its place in the whole frame's plane.
fn sample_index(plane: i32, at: vec2i) -> i32 {
    let row = (at.y - job.bands.first * job.side) * job.planes + plane;
    return row * job.blocks_across * job.side + at.x;
}

fn photosite(at: vec2i) -> i32 {
    return front[sample_index(2 * (at.y & 1) + (at.x & 1), at / 2)];
}

// Two photosites to a word.
@compute @workgroup_size(64)
fn weave(thread: Thread) {
    let number = number_of(thread);
    let at = vec2(2 * number % job.size.x, job.rows.first + 2 * number / job.size.x);
    if at.y < job.rows.first + job.rows.count {
        output[1 + number] = u32(photosite(at)) | u32(photosite(at + vec2(1, 0))) << 16;
    }
}

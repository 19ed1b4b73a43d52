
// From linear samples to finished pixels: the twin of the `develop` module.

// In the order of `PixelFormat`.
const RGB24 = 0;
const YUV420P = 1;
const YUV422P10 = 3;

const LUMA = vec3(0.2126, 0.7152, 0.0722);
const BLUE_DIFFERENCE = vec3(-0.114572, -0.385428, 0.5);
const RED_DIFFERENCE = vec3(0.5, -0.454153, -0.045847);

fn balance(sample: i32, channel: i32) -> f32 {
    return min((f32(sample) - job.black) * job.scales[channel], 1.0);
}

fn channel_at(at: vec2i) -> i32 {
    let off_red = (at + job.red_site) & vec2(1);
    return off_red.x + off_red.y;
}

// Reflected about the edge photosite, which keeps the Bayer phase.
fn balanced(at: vec2i) -> f32 {
    let period = 2 * (job.mosaic_size - 1);
    let folded = abs(at) % period;
    return balance(photosite(min(folded, period - folded)), channel_at(at));
}

// Green along one direction, and how much that estimate is to be doubted.
fn along(at: vec2i, step: vec2i) -> vec2f {
    let near = vec2(balanced(at - step), balanced(at + step));
    let curvature = 2.0 * balanced(at) - balanced(at - 2 * step) - balanced(at + 2 * step);
    let roughness = abs(near.x - near.y) + abs(curvature);
    return vec2(0.5 * (near.x + near.y) + 0.25 * curvature, roughness * roughness + 1e-10);
}

fn demosaic(at: vec2i) -> vec3f {
    var own_difference = 0.0;
    var differences = vec3(0.0);
    for (var neighbour = 0; neighbour < 9; neighbour++) {
        let offset = vec2(neighbour % 3, neighbour / 3) - 1;
        let channel = channel_at(at + offset);
        if channel != 1 {
            let across = along(at + offset, vec2(1, 0));
            let down = along(at + offset, vec2(0, 1));
            let green = (across.x * down.y + down.x * across.y) / (across.y + down.y);
            let difference = balanced(at + offset) - green;
            let weights = 1.0 - 0.5 * vec2f(abs(offset));
            differences[channel] += weights.x * weights.y * difference;
            own_difference += select(0.0, difference, neighbour == 4);
        }
    }
    return balanced(at) - own_difference + differences;
}

fn to_display(camera: vec3f) -> vec3f {
    var light: vec3f;
    for (var channel = 0; channel < 3; channel++) {
        let weights = job.to_rec709[channel];
        light[channel] = clamp(dot(vec3(weights[0], weights[1], weights[2]), camera), 0.0, job.peak);
    }
    let over = max(light - job.knee, vec3(0.0)) / (1.0 - job.knee);
    light = min(light, vec3(job.knee)) + (1.0 - job.knee) * over * (1.0 + over * job.shoulder) / (1.0 + over);
    return select(1.099 * pow(max(light, vec3(0.018)), vec3(0.45)) - 0.099, 4.5 * light, light < vec3(0.018));
}

// Between stages a pixel is three 16-bit fractions in two words.
fn packed(rgb: vec3f) -> vec2i {
    return bitcast<vec2i>(vec2(pack2x16unorm(rgb.rg), pack2x16unorm(rgb.bb)));
}

fn unpacked(low: i32, high: i32) -> vec3f {
    return vec3(unpack2x16unorm(bitcast<u32>(low)), unpack2x16unorm(bitcast<u32>(high)).x);
}

@compute @workgroup_size(64)
fn develop(thread: Thread) {
    let number = number_of(thread);
    if number >= job.source_size.x * job.source_rows.count {
        return;
    }
    let at = job.crop + vec2(number % job.source_size.x, job.source_rows.first + number / job.source_size.x);
    var camera: vec3f;
    if job.planes == 4 {
        camera = demosaic(at);
    } else {
        for (var channel = 0; channel < 3; channel++) {
            camera[channel] = balance(front[sample_index(channel, at)], channel);
        }
    }
    let words = packed(to_display(camera));
    back[2 * number] = words.x;
    back[2 * number + 1] = words.y;
}

fn developed(at: vec2i) -> vec3f {
    let index = 2 * ((at.y - job.source_rows.first) * job.source_size.x + at.x);
    return unpacked(back[index], back[index + 1]);
}

fn catmull_rom(distance: vec2f) -> vec2f {
    let d = min(abs(distance), vec2(2.0));
    return select(((2.5 - 0.5 * d) * d - 4.0) * d + 2.0, (1.5 * d - 2.5) * d * d + 1.0, d < vec2(1.0));
}

@compute @workgroup_size(64)
fn scale(thread: Thread) {
    let number = number_of(thread);
    if number >= job.size.x * job.rows.count {
        return;
    }
    let ratio = vec2f(job.source_size) / vec2f(job.size);
    let spread = max(ratio, vec2(1.0));
    let centre = (vec2f(vec2(number % job.size.x, job.rows.first + number / job.size.x)) + 0.5) * ratio - 0.5;
    let first = max(vec2i(ceil(centre - 2.0 * spread)), vec2(0, job.source_rows.first));
    let end = vec2(job.source_size.x, job.source_rows.first + job.source_rows.count);
    let last = min(vec2i(floor(centre + 2.0 * spread)), end - 1);
    var sum = vec4(0.0);
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) {
            let weights = catmull_rom((vec2f(vec2(x, y)) - centre) / spread);
            sum += weights.x * weights.y * vec4(developed(vec2(x, y)), 1.0);
        }
    }
    let words = packed(sum.rgb / sum.a);
    front[2 * number] = words.x;
    front[2 * number + 1] = words.y;
}

// A pixel of the slab's output, counted row by row.
fn pixel(number: i32) -> vec3f {
    if all(job.size == job.source_size) {
        return unpacked(back[2 * number], back[2 * number + 1]);
    }
    return unpacked(front[2 * number], front[2 * number + 1]);
}

// A value of the slab's output, counted plane by plane, on the scale of 8 bits.
fn value_at(number: i32) -> f32 {
    let pixels = job.size.x * job.rows.count;
    if job.format == RGB24 {
        return 255.0 * pixel(min(number / 3, pixels - 1))[number % 3];
    }
    if number < pixels {
        return 16.0 + 219.0 * dot(LUMA, pixel(number));
    }
    let rows_shared = select(1, 2, job.format == YUV420P);
    let in_plane = pixels / (2 * rows_shared);
    let cell = 2 * ((number - pixels) % in_plane);
    let upper = cell / job.size.x * rows_shared * job.size.x + cell % job.size.x;
    let lower = upper + (rows_shared - 1) * job.size.x;
    let mean = 0.25 * (pixel(upper) + pixel(upper + 1) + pixel(lower) + pixel(lower + 1));
    return 128.0 + 224.0 * dot(select(RED_DIFFERENCE, BLUE_DIFFERENCE, number < pixels + in_plane), mean);
}

@compute @workgroup_size(64)
fn pack(thread: Thread) {
    let number = number_of(thread);
    if u32(1 + number) >= arrayLength(&output) {
        return;
    }
    let bytes = select(1, 2, job.format == YUV422P10);
    var word = 0u;
    for (var at = 0; at < 4; at += bytes) {
        word |= u32(round(value_at((4 * number + at) / bytes) * f32(bytes * bytes))) << u32(8 * at);
    }
    output[1 + number] = word;
}

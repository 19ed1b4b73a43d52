
// ProRes RAW's entropy coding, transform and curve: the twin of `prores/plain.rs`, bit for bit.
//
// Until `columns`, values lie in the order band, plane, row, column, block, so that neighbouring
// threads read neighbouring words.

const DC = 0;
const COUNT = 1;
const IN_RUN = 2;
const GAP = 3;
const AFTER_GAP = 4;

fn word_of(string: Span, index: i32) -> u32 {
    if index >= string.count {
        return 0;
    }
    return pack4xU8(unpack4xU8(job.words[string.first + index]).wzyx);
}

fn peek(string: Span, bit: u32) -> u32 {
    let index = i32(bit / 32);
    return word_of(string, index) << (bit % 32) | (word_of(string, index + 1) >> 1) >> (31 - bit % 32);
}

// The value and length of the codeword at the top of `bits`. A length above 32 means none.
fn codeword(code: u32, bits: u32) -> vec2u {
    let most_zeros = code >> 8;
    let golomb = (code >> 4) & 15;
    let rice = code & 15;
    let zeros = countLeadingZeros(bits);
    let is_rice = zeros <= most_zeros;
    let tail = select(golomb + zeros - most_zeros - 1, rice, is_rice);
    let base = select(((most_zeros + 1) << rice) - (1u << golomb) + (1u << tail), zeros << rice, is_rice);
    let length = zeros + 1 + tail;
    return vec2(base + ((bits >> (32 - length)) & ((1u << tail) - 1)), length);
}

// A thread for each string. Every turn of the loop reads one codeword, whatever its kind, which
// keeps neighbouring threads in step.
@compute @workgroup_size(64)
fn strings(thread: Thread) {
    if number_of(thread) >= job.strings {
        return;
    }
    let record = 5 * number_of(thread);
    let string = Span(i32(job.words[record]), i32(job.words[record + 1]));
    let first = i32(job.words[record + 2]);
    let blocks = i32(job.words[record + 3]);
    let quantiser = i32(job.words[record + 4]);

    var due = DC;
    var code = job.first_codes[0];
    var level_code = job.first_codes[2];
    var gap_code = job.first_codes[3];
    var bit = 0u;
    var run = 0u;
    var term = 0;
    var reference_sign = 1;
    // Only a count leaves the position where it is, and a count never follows a count.
    for (var position = 0; position < blocks * job.side * job.side;) {
        let bits = peek(string, bit);
        let read = codeword(code, bits);
        if read.y > 32 {
            if bits != 0 {
                output[0] = 1;
            }
            return;
        }
        let value = read.x;
        bit += read.y;

        if due == GAP {
            position += i32(min(value, 1024)) + 1;
            gap_code = job.gap_codes[min(value, 27)];
            due = AFTER_GAP;
            code = level_code;
            continue;
        }
        if due != COUNT {
            if due == DC {
                let size = (value + 1) / 2;
                let step = i32(size) * select(-reference_sign, reference_sign, value % 2 == 0);
                term += step;
                reference_sign = select(1, -1, position > 0 && step < 0);
                code = select(job.dc_codes[min(size, 12)], job.first_codes[1], position == 0);
            } else {
                term = i32(value + 1) * select(1, -1, peek(string, bit) >> 31 == 1);
                bit++;
                level_code = job.level_codes[min(value, 94)];
            }
            let scan = position >> countTrailingZeros(u32(blocks));
            let coefficient = clamp(term, -32768, 32767) * job.weights[scan] * quantiser;
            let index = first + job.places[scan] * job.blocks_across + (position & (blocks - 1));
            front[index] = clamp(coefficient, -32768, 32767);
            position++;
        }

        if due == COUNT || due == IN_RUN {
            run = select(run - 1, value, due == COUNT);
            due = select(IN_RUN, GAP, run == 0);
            code = select(level_code, gap_code, run == 0);
        } else if due == AFTER_GAP || position == blocks {
            code = select(job.count_codes[min(value, 14)], job.first_codes[4], due == DC);
            due = COUNT;
        }
    }
}

fn samples() -> i32 {
    return job.bands.count * job.planes * job.side * job.side * job.blocks_across;
}

@compute @workgroup_size(64)
fn rows(thread: Thread) {
    let number = number_of(thread);
    if number >= samples() {
        return;
    }
    let x = number / job.blocks_across % job.side;
    let y = number / (job.blocks_across * job.side) % job.side;
    var sum = 4096;
    for (var at = 0; at < job.side; at++) {
        sum += job.basis[x][at] * front[number + (at - x) * job.blocks_across];
    }
    // The 1 added to the top row rounds the second pass.
    back[number] = (sum >> 13) + i32(y == 0);
}

@compute @workgroup_size(64)
fn columns(thread: Thread) {
    let number = number_of(thread);
    if number >= samples() {
        return;
    }
    let stride = job.blocks_across * job.side;
    let x = number % job.blocks_across * job.side + number / job.blocks_across % job.side;
    let y = number / stride % job.side;
    var sum = 0;
    for (var at = 0; at < job.side; at++) {
        sum += job.basis[y][at] * back[number + (at - y) * stride];
    }
    let code = clamp((sum >> 15) + 32768, 0, 65535);
    let rise = (job.curve_rises[code >> 13] * (code & 8191) + 4096) >> 13;

    let row_of_blocks = number / (stride * job.side);
    let band = job.bands.first + row_of_blocks / job.planes;
    let index = sample_index(row_of_blocks % job.planes, vec2(x, band * job.side + y));
    front[index] = clamp(job.curve_starts[code >> 13] + rise, 0, 65535);
}

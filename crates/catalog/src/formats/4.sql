-- Format 4: a column for each thing that was told by its place in a list or a name.

-- Whether a person has paused the queue.
ALTER TABLE state ADD is_queue_paused INTEGER NOT NULL DEFAULT 0;
-- Rises at each Resume, which is how an app that has paused itself hears of one.
ALTER TABLE state ADD queue_resumes INTEGER NOT NULL DEFAULT 0;

-- Where a batch writes, if that is outside the library, and where that folder's drive was mounted.
-- `paths` is now only what it reads.
ALTER TABLE batches ADD output_folder BLOB;
ALTER TABLE batches ADD output_mount_point BLOB;
UPDATE batches SET
    output_mount_point = substr(paths, 1, instr(paths, x'00') - 1),
    output_folder = substr(paths, instr(paths, x'00') + 1, length(paths) - instr(paths, x'00') - 1),
    paths = x''
WHERE instr(paths, x'00') < length(paths) AND id IN (SELECT batch_id FROM jobs WHERE kind = 1);

-- The build whose own fault it failed by. Any other tries it again.
ALTER TABLE jobs ADD failed_in_build TEXT;

-- `preset` was as in 'h264 1/4 burnt-in', and is now the first word.
ALTER TABLE proxies ADD divisor INTEGER;
ALTER TABLE proxies ADD has_burn_in INTEGER NOT NULL DEFAULT 0;
UPDATE proxies SET has_burn_in = 1, preset = substr(preset, 1, length(preset) - length(' burnt-in'))
WHERE preset GLOB '* burnt-in';
UPDATE proxies SET
    divisor = CAST(substr(preset, instr(preset, ' 1/') + 3) AS INTEGER),
    preset = substr(preset, 1, instr(preset, ' 1/') - 1)
WHERE preset GLOB '* 1/[1-9]*';

-- Earlier formats blamed the footage for a panic of ours.
UPDATE clips SET error = NULL, thumbnail = 0
WHERE thumbnail = 2 AND error GLOB '*This is a fault in Rushes; please report it';
UPDATE jobs SET failed_in_build = 'format 3'
WHERE state = 3 AND messages GLOB '*This is a fault in Rushes; please report it*';

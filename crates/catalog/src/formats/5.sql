-- Format 5: telling copies apart, and proxies that lie on drives.

-- Where a fingerprint is no proof, `clips.fingerprint` now has 8 more bytes: the content's version.
-- BLAKE3 of all of it, once it has been compared with another.
ALTER TABLE clips ADD checksum BLOB;
-- Why it is to be compared: 1 it may be a copy of another clip, 2 it was rewritten and may not
-- have changed, 3 its own copies may differ.
ALTER TABLE clips ADD doubt INTEGER;
CREATE INDEX doubtful_clips ON clips (id) WHERE doubt NOT NULL;
UPDATE clips SET doubt = 3
WHERE (codec IN ('dnxhd', 'dvvideo', 'rawvideo', 'v210') OR (codec = 'h264' AND metadata GLOB '* Intra"*')
        OR (codec = 'mpeg2video' AND metadata GLOB '*"4:2:2"*'))
    AND (SELECT count(DISTINCT modified_ns) FROM locations WHERE clip_id = clips.id AND state = 0) > 1;
-- Where the zeros that end its file start, if it ends in many.
ALTER TABLE clips ADD filled_bytes INTEGER;
-- When its first file was written. `modified_ns` also covers its other parts and its sidecars.
ALTER TABLE locations ADD written_ns INTEGER;
-- The clip that had its path before. This one may be only a render or a copy of that in progress.
ALTER TABLE locations ADD previous_clip_id INTEGER;

-- Files that a clip has, or had, among its parts or before it was rewritten.
CREATE TABLE related_contents (
    fingerprint BLOB NOT NULL,
    clip_id INTEGER NOT NULL REFERENCES clips ON DELETE CASCADE,
    PRIMARY KEY (fingerprint, clip_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX related_contents_by_clip ON related_contents (clip_id);

-- The holder has been given all of the clip's log, and that has not changed since.
CREATE TABLE shared_logs (
    clip_id INTEGER NOT NULL REFERENCES clips ON DELETE CASCADE,
    holder_id INTEGER NOT NULL REFERENCES clips ON DELETE CASCADE,
    PRIMARY KEY (clip_id, holder_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX shared_logs_by_holder ON shared_logs (holder_id);

-- Clips that have become part of others, until their thumbnails have been deleted.
CREATE TABLE merged_clips (id INTEGER PRIMARY KEY) STRICT;

-- If it is a proxy whose original is not in the library, that one's fingerprint.
ALTER TABLE clips ADD proxy_of BLOB;
CREATE INDEX clips_by_original ON clips (proxy_of) WHERE proxy_of NOT NULL;
UPDATE clips SET proxy_of = unhex(substr(words, instr(words, ' proxy of ') + 10, 32))
WHERE words GLOB '*rushes * proxy of *';

-- The next scan reads these again: takes, to list their parts, and proxies that passed for footage.
UPDATE locations SET reader = 0 WHERE clip_id IN
    (SELECT id FROM clips WHERE proxy_of NOT NULL OR (lead NOT NULL AND codec != 'cinemadng'));

-- Whether it shows no LUT although its source has one.
ALTER TABLE clips ADD is_exempt INTEGER NOT NULL DEFAULT 0;
-- The LUT that its thumbnail was made with. `thumbnail` is 4 while it should have another.
ALTER TABLE clips ADD thumbnail_lut_id INTEGER REFERENCES luts;
UPDATE clips SET thumbnail_lut_id = coalesce(lut_id,
    (SELECT sources.lut_id FROM locations JOIN sources ON sources.id = source_id
     WHERE clip_id = clips.id AND sources.lut_id NOT NULL ORDER BY locations.id))
WHERE thumbnail = 1 AND EXISTS (SELECT 1 FROM luts);

CREATE INDEX sources_by_root ON sources (root);

ALTER TABLE proxies RENAME TO old_proxies;
DROP INDEX proxies_by_clip;
CREATE TABLE proxies (
    -- A proxy that is recorded again gets a new one.
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- The path in folded case, so that names stay distinct on any file system.
    path_key TEXT NOT NULL,
    path BLOB NOT NULL,
    clip_id INTEGER NOT NULL REFERENCES clips,
    preset TEXT NOT NULL,
    divisor INTEGER,
    has_burn_in INTEGER NOT NULL DEFAULT 0,
    -- The LUT that it was made with.
    lut_id INTEGER REFERENCES luts,
    -- Its clip's `fingerprint` at that time, if known. It serves for as long as they are equal.
    shows BLOB,
    -- 0 present, 1 missing, 2 its drive is away, 3 made of an unfinished copy, and to be deleted.
    state INTEGER NOT NULL,
    -- The clip that its clip's file has become, while that lives on elsewhere. That one may replace it.
    heir_id INTEGER,
    -- From here on: its file as last seen, or null before the first look.
    mark TEXT,
    size_bytes INTEGER,
    modified_ns INTEGER,
    head BLOB,
    mount_point BLOB,
    -- Drives take turns at a path.
    UNIQUE (path_key, clip_id)
) STRICT;
INSERT INTO proxies (path_key, path, clip_id, preset, divisor, has_burn_in, lut_id, shows, state)
SELECT path_key, path, clip_id, preset, divisor, has_burn_in, lut_id,
    (SELECT fingerprint FROM clips WHERE id = clip_id AND finished_at), finished_at IS NULL
FROM old_proxies ORDER BY finished_at;
DROP TABLE old_proxies;
CREATE INDEX proxies_by_clip ON proxies (clip_id);
CREATE INDEX proxies_by_heir ON proxies (heir_id) WHERE heir_id NOT NULL;
CREATE INDEX proxies_by_mark ON proxies (mark);
CREATE INDEX proxies_by_drive ON proxies (mount_point, state);
CREATE INDEX short_proxies ON proxies (id) WHERE state = 3;

-- Folders that have been found at other paths, the latest last. Proxies are looked for there.
CREATE TABLE moves (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    old_path BLOB NOT NULL,
    new_path BLOB NOT NULL,
    UNIQUE (old_path, new_path)
) STRICT;

-- Where drives have been mounted. Nothing is written under one while it is bare.
CREATE TABLE mount_points (path BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;
INSERT INTO mount_points SELECT DISTINCT output_mount_point FROM batches WHERE output_mount_point NOT NULL;

-- With `under`, the copy that was named: drives take turns at a path.
ALTER TABLE jobs ADD source_id INTEGER;
-- The `path_key` that it writes, which is kept from other jobs for as long as it runs.
ALTER TABLE jobs ADD output_key TEXT;

-- The clips that a person was last told would go.
CREATE TABLE announcements (
    -- The source to be removed, or 0 for a purge.
    source_id INTEGER PRIMARY KEY,
    -- A JSON array of numbers.
    clips TEXT NOT NULL,
    -- From 1970.
    made_at_s INTEGER NOT NULL
) STRICT;

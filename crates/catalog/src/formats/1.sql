-- Format 1. Paths are the file system's own bytes; relative ones use `/`.

CREATE TABLE state (
    -- Rises with every write. A clip carries the revision that last changed it.
    revision INTEGER NOT NULL,
    -- The last revision that removed or moved rows, after which an index must reload.
    reshaped_at INTEGER NOT NULL
) STRICT;
INSERT INTO state VALUES (0, 0);

CREATE TABLE volumes (
    id INTEGER PRIMARY KEY,
    identity TEXT NOT NULL UNIQUE,
    label TEXT NOT NULL
) STRICT;

CREATE TABLE luts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    digest TEXT NOT NULL UNIQUE,
    cube TEXT NOT NULL
) STRICT;

CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    volume_id INTEGER NOT NULL REFERENCES volumes,
    root BLOB NOT NULL,
    -- 0 when only single files in the folder were added.
    whole INTEGER NOT NULL,
    online INTEGER NOT NULL,
    lut_id INTEGER REFERENCES luts
) STRICT;

CREATE TABLE clips (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    fingerprint BLOB NOT NULL UNIQUE,
    -- The fingerprint of its first file alone, if it has several.
    lead BLOB,
    revision INTEGER NOT NULL,
    size_bytes INTEGER NOT NULL,
    -- Why the clip is unreadable.
    error TEXT,
    -- 0 not made yet, 1 made, 2 none can be made, 3 none without other software.
    thumbnail INTEGER NOT NULL DEFAULT 0,
    -- For the last of those, why, and what to install.
    no_picture TEXT,
    lut_id INTEGER REFERENCES luts,
    rating INTEGER,
    -- A JSON array of text.
    keywords TEXT NOT NULL DEFAULT '[]',
    note TEXT,
    -- From here to `words`: copies of `metadata`, so that search loads without parsing it.
    codec TEXT,
    width INTEGER,
    height INTEGER,
    fps REAL,
    duration_s REAL,
    bit_depth INTEGER,
    audio_channels INTEGER NOT NULL,
    created TEXT,
    timecode TEXT,
    camera TEXT,
    reel TEXT,
    traits INTEGER NOT NULL,
    words TEXT NOT NULL,
    -- JSON.
    metadata TEXT NOT NULL
) STRICT;
CREATE INDEX clips_by_revision ON clips (revision);

CREATE TABLE locations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    clip_id INTEGER NOT NULL REFERENCES clips,
    source_id INTEGER NOT NULL REFERENCES sources,
    path BLOB NOT NULL,
    size_bytes INTEGER NOT NULL,
    modified_ns INTEGER NOT NULL,
    -- The files that go with it, by their paths from its folder, each ended by NUL.
    companions BLOB NOT NULL,
    -- The version of the readers that saw the file; 0 to read it again at the next scan.
    reader INTEGER NOT NULL,
    -- 0 present, 1 missing, 2 another clip is there now.
    state INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX locations_by_path ON locations (source_id, path) WHERE state != 2;
CREATE INDEX locations_by_clip ON locations (clip_id);

CREATE TABLE proxies (
    -- The path in folded case, so that names stay distinct on any file system.
    path_key TEXT PRIMARY KEY,
    path BLOB NOT NULL,
    clip_id INTEGER NOT NULL REFERENCES clips,
    preset TEXT NOT NULL,
    -- The LUT that it was made with.
    lut_id INTEGER REFERENCES luts,
    -- The revision at which it was verified; null while the path is only reserved.
    finished_at INTEGER
) STRICT;
CREATE INDEX proxies_by_clip ON proxies (clip_id);

-- The present format in one step, which a test holds equal to the numbered files. They say what each
-- column is for.

CREATE TABLE state (
    revision INTEGER NOT NULL, reshaped_at INTEGER NOT NULL,
    is_queue_paused INTEGER NOT NULL DEFAULT 0, queue_resumes INTEGER NOT NULL DEFAULT 0,
    check_rounds INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO state (revision, reshaped_at) VALUES (0, 0);

CREATE TABLE volumes (
    id INTEGER PRIMARY KEY, identity TEXT NOT NULL UNIQUE, label TEXT NOT NULL
) STRICT;

CREATE TABLE luts (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, digest TEXT NOT NULL UNIQUE,
    cube TEXT NOT NULL
) STRICT;

CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT, volume_id INTEGER NOT NULL REFERENCES volumes,
    root BLOB NOT NULL, whole INTEGER NOT NULL, online INTEGER NOT NULL,
    lut_id INTEGER REFERENCES luts, folder_id TEXT, watched INTEGER NOT NULL DEFAULT 1,
    watch_fault TEXT, proxy_request TEXT, analyses INTEGER NOT NULL DEFAULT 0,
    verify_every_months INTEGER, verified_at_s INTEGER
) STRICT;
CREATE INDEX sources_by_root ON sources (root);

CREATE TABLE clips (
    id INTEGER PRIMARY KEY AUTOINCREMENT, fingerprint BLOB NOT NULL UNIQUE, lead BLOB,
    revision INTEGER NOT NULL, size_bytes INTEGER NOT NULL, error TEXT,
    thumbnail INTEGER NOT NULL DEFAULT 0, no_picture TEXT, lut_id INTEGER REFERENCES luts,
    codec TEXT, width INTEGER, height INTEGER, fps REAL, duration_s REAL, bit_depth INTEGER,
    audio_channels INTEGER NOT NULL, created TEXT, timecode TEXT, camera TEXT, reel TEXT,
    traits INTEGER NOT NULL, words TEXT NOT NULL, metadata TEXT NOT NULL,
    crashes INTEGER NOT NULL DEFAULT 0, was_queued INTEGER NOT NULL DEFAULT 0, log TEXT, scene TEXT,
    take TEXT, checksum BLOB, doubt INTEGER, filled_bytes INTEGER, proxy_of BLOB,
    is_exempt INTEGER NOT NULL DEFAULT 0, thumbnail_lut_id INTEGER REFERENCES luts,
    analysis_round INTEGER,
    sound_id INTEGER AS (iif(json_valid(log), log ->> '$.sound.value.clip', NULL)), unsynced_reason TEXT
) STRICT;
CREATE INDEX clips_by_revision ON clips (revision);
CREATE INDEX clip_thumbnails ON clips (id, thumbnail);
CREATE INDEX doubtful_clips ON clips (id) WHERE doubt NOT NULL;
CREATE INDEX clips_by_original ON clips (proxy_of) WHERE proxy_of NOT NULL;
CREATE TRIGGER clip_changed AFTER UPDATE OF fingerprint, size_bytes, error, log, codec, width,
    height, fps, duration_s, bit_depth, audio_channels, created, timecode, camera, reel, scene,
    take, traits, words, metadata ON clips BEGIN
    INSERT INTO stale_blocks VALUES (new.id >> 6) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER clip_removed AFTER DELETE ON clips BEGIN
    INSERT INTO stale_blocks VALUES (old.id >> 6) ON CONFLICT DO NOTHING;
END;
CREATE INDEX clips_by_sound ON clips (sound_id) WHERE sound_id NOT NULL;
CREATE TRIGGER pair_changed AFTER UPDATE OF log ON clips WHEN old.sound_id IS NOT new.sound_id BEGIN
    UPDATE clips SET revision = new.revision WHERE id IN (old.sound_id, new.sound_id);
    UPDATE clips SET analysis_round = NULL, unsynced_reason = NULL WHERE id = new.id;
    INSERT INTO stale_blocks SELECT id >> 6 FROM clips WHERE id IN (old.sound_id, new.sound_id)
        ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER sound_changed AFTER UPDATE OF log, metadata ON clips WHEN new.codec IS NULL BEGIN
    UPDATE clips SET revision = new.revision WHERE sound_id = new.id;
    INSERT INTO stale_blocks SELECT id >> 6 FROM clips WHERE sound_id = new.id ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER partner_removed AFTER DELETE ON clips WHEN old.codec IS NULL OR old.sound_id NOT NULL BEGIN
    INSERT INTO stale_blocks SELECT id >> 6 FROM clips WHERE sound_id = old.id OR id = old.sound_id
        ON CONFLICT DO NOTHING;
END;

CREATE TABLE locations (
    id INTEGER PRIMARY KEY AUTOINCREMENT, clip_id INTEGER NOT NULL REFERENCES clips,
    source_id INTEGER NOT NULL REFERENCES sources, path BLOB NOT NULL, size_bytes INTEGER NOT NULL,
    modified_ns INTEGER NOT NULL, companions BLOB NOT NULL, reader INTEGER NOT NULL,
    state INTEGER NOT NULL, written_ns INTEGER, previous_clip_id INTEGER,
    has_subtitles INTEGER NOT NULL DEFAULT 0, verdict INTEGER, checked_at_s INTEGER, xxh64 INTEGER,
    is_proven INTEGER, linked_volume_id INTEGER REFERENCES volumes, movement INTEGER
) STRICT;
CREATE UNIQUE INDEX locations_by_path ON locations (source_id, path) WHERE state != 2;
CREATE INDEX locations_by_clip ON locations (clip_id);
CREATE TRIGGER location_added AFTER INSERT ON locations BEGIN
    INSERT INTO stale_blocks VALUES (new.clip_id >> 6) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER location_changed AFTER UPDATE OF clip_id, source_id, path, state, verdict, checked_at_s,
    linked_volume_id ON locations BEGIN
    INSERT INTO stale_blocks VALUES (old.clip_id >> 6), (new.clip_id >> 6) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER location_removed AFTER DELETE ON locations BEGIN
    INSERT INTO stale_blocks VALUES (old.clip_id >> 6) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER sound_removed AFTER DELETE ON locations WHEN old.companions != x'' BEGIN
    UPDATE locations SET reader = 0
    WHERE clip_id = old.clip_id AND length(companions) < length(old.companions)
        AND (SELECT metadata ->> 'sound_atoms' FROM clips WHERE id = old.clip_id);
END;
CREATE INDEX locations_by_source ON locations (source_id);
CREATE INDEX subtitled_locations ON locations (clip_id) WHERE has_subtitles;
CREATE INDEX linked_locations ON locations (source_id, path) WHERE linked_volume_id NOT NULL;
CREATE INDEX arrived_locations ON locations (id) WHERE movement = 1;

CREATE TABLE batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT, request TEXT NOT NULL, paths BLOB NOT NULL, webhook TEXT,
    has_news INTEGER NOT NULL, output_folder BLOB, output_mount_point BLOB
) STRICT;

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, batch_id INTEGER NOT NULL REFERENCES batches,
    kind INTEGER NOT NULL, clip_id INTEGER, under BLOB, state INTEGER NOT NULL, owner TEXT,
    crashes INTEGER NOT NULL DEFAULT 0, cancel_asked INTEGER NOT NULL DEFAULT 0,
    messages TEXT NOT NULL DEFAULT '[]', failed_in_build TEXT, source_id INTEGER, output_key TEXT,
    is_local INTEGER NOT NULL DEFAULT 0, is_routine INTEGER NOT NULL DEFAULT 1
) STRICT;
CREATE INDEX jobs_in_order ON jobs (state, kind, owner, is_local, crashes, is_routine, id);
CREATE INDEX jobs_by_batch ON jobs (batch_id, state);
CREATE INDEX jobs_by_clip ON jobs (clip_id);
CREATE TRIGGER job_added AFTER INSERT ON jobs BEGIN
    INSERT INTO job_counts VALUES (new.kind, new.state, 1) ON CONFLICT DO UPDATE SET count = count +
        1;
END;
CREATE TRIGGER job_moved AFTER UPDATE OF state ON jobs BEGIN
    UPDATE job_counts SET count = count - 1 WHERE kind = old.kind AND state = old.state;
    INSERT INTO job_counts VALUES (new.kind, new.state, 1) ON CONFLICT DO UPDATE SET count = count +
        1;
END;
CREATE TRIGGER job_removed AFTER DELETE ON jobs BEGIN
    UPDATE job_counts SET count = count - 1 WHERE kind = old.kind AND state = old.state;
    DELETE FROM batches WHERE id = old.batch_id AND NOT EXISTS (SELECT 1 FROM jobs WHERE batch_id =
        old.batch_id);
END;

CREATE TABLE farm_jobs (
    ticket TEXT PRIMARY KEY, job_id INTEGER REFERENCES jobs ON DELETE SET NULL, purpose TEXT NOT NULL,
    output BLOB, output_key TEXT, avoids TEXT NOT NULL, sequence INTEGER,
    is_to_hurry INTEGER NOT NULL DEFAULT 0, report TEXT
) STRICT;
CREATE INDEX farm_jobs_by_job ON farm_jobs (job_id);
CREATE INDEX farm_jobs_by_output ON farm_jobs (output_key) WHERE output_key NOT NULL;
CREATE INDEX farm_jobs_to_hurry ON farm_jobs (job_id) WHERE is_to_hurry;
CREATE TRIGGER job_made_urgent AFTER UPDATE OF is_routine ON jobs BEGIN
    UPDATE farm_jobs SET is_to_hurry = 1 WHERE job_id = new.id;
END;
CREATE TRIGGER job_ended AFTER UPDATE OF state ON jobs WHEN new.state IN (3, 4, 5) BEGIN
    UPDATE farm_jobs SET job_id = NULL WHERE job_id = new.id;
END;

CREATE TABLE job_counts (
    kind INTEGER NOT NULL, state INTEGER NOT NULL, count INTEGER NOT NULL, PRIMARY KEY (kind, state)
) STRICT;

CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT, url TEXT NOT NULL, body TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0, due_ms INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, description TEXT NOT NULL,
    is_undone INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE other_logs (
    change_id INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE, clip_id INTEGER NOT NULL,
    log TEXT, PRIMARY KEY (change_id, clip_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE string_outs (
    version INTEGER PRIMARY KEY AUTOINCREMENT, first_version INTEGER,
    id INTEGER AS (coalesce(first_version, version)),
    made_by INTEGER NOT NULL, ended_by INTEGER, is_current INTEGER NOT NULL DEFAULT 1,
    name TEXT NOT NULL
) STRICT;

CREATE TABLE string_out_entries (
    version INTEGER PRIMARY KEY AUTOINCREMENT, first_version INTEGER,
    id INTEGER AS (coalesce(first_version, version)),
    made_by INTEGER NOT NULL, ended_by INTEGER, is_current INTEGER NOT NULL DEFAULT 1,
    string_out_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    clip_id INTEGER NOT NULL REFERENCES clips ON DELETE CASCADE,
    source_id INTEGER, location_id INTEGER,
    span TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX entries_in_order ON string_out_entries (string_out_id, is_current, position);
CREATE INDEX entries_by_clip ON string_out_entries (clip_id);
CREATE INDEX entries_by_maker ON string_out_entries (made_by);
CREATE INDEX entries_by_ender ON string_out_entries (ended_by);

CREATE TRIGGER change_stepped AFTER UPDATE OF is_undone ON changes BEGIN
    UPDATE string_outs SET is_current = NOT is_current WHERE made_by = new.id OR ended_by = new.id;
    UPDATE string_out_entries SET is_current = NOT is_current
    WHERE made_by = new.id OR ended_by = new.id;
END;

CREATE TRIGGER change_forgotten AFTER DELETE ON changes BEGIN
    DELETE FROM string_outs
    WHERE (made_by = old.id AND old.is_undone) OR (ended_by = old.id AND NOT old.is_undone);
    DELETE FROM string_out_entries
    WHERE (made_by = old.id AND old.is_undone) OR (ended_by = old.id AND NOT old.is_undone);
END;

CREATE TABLE searches (name TEXT PRIMARY KEY, query TEXT NOT NULL) STRICT;

CREATE TABLE related_contents (
    fingerprint BLOB NOT NULL, clip_id INTEGER NOT NULL REFERENCES clips ON DELETE CASCADE,
    PRIMARY KEY (fingerprint, clip_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX related_contents_by_clip ON related_contents (clip_id);

CREATE TABLE shared_logs (
    clip_id INTEGER NOT NULL REFERENCES clips ON DELETE CASCADE,
    holder_id INTEGER NOT NULL REFERENCES clips ON DELETE CASCADE, PRIMARY KEY (clip_id, holder_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX shared_logs_by_holder ON shared_logs (holder_id);

CREATE TABLE merged_clips (id INTEGER PRIMARY KEY) STRICT;

CREATE TABLE proxies (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path_key TEXT NOT NULL, path BLOB NOT NULL,
    clip_id INTEGER NOT NULL REFERENCES clips, preset TEXT NOT NULL, divisor INTEGER,
    has_burn_in INTEGER NOT NULL DEFAULT 0, lut_id INTEGER REFERENCES luts, shows BLOB,
    state INTEGER NOT NULL, heir_id INTEGER, mark TEXT, size_bytes INTEGER, modified_ns INTEGER,
    head BLOB, mount_point BLOB, UNIQUE (path_key, clip_id)
) STRICT;
CREATE INDEX proxies_by_clip ON proxies (clip_id);
CREATE INDEX proxies_by_heir ON proxies (heir_id) WHERE heir_id NOT NULL;
CREATE INDEX proxies_by_mark ON proxies (mark);
CREATE INDEX proxies_by_drive ON proxies (mount_point, state);
CREATE INDEX short_proxies ON proxies (id) WHERE state = 3;
CREATE TRIGGER proxy_added AFTER INSERT ON proxies BEGIN
    INSERT INTO stale_blocks VALUES (new.clip_id >> 6) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER proxy_changed AFTER UPDATE ON proxies BEGIN
    INSERT INTO stale_blocks VALUES (old.clip_id >> 6), (new.clip_id >> 6) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER proxy_removed AFTER DELETE ON proxies BEGIN
    INSERT INTO stale_blocks VALUES (old.clip_id >> 6) ON CONFLICT DO NOTHING;
END;

CREATE TABLE moves (
    id INTEGER PRIMARY KEY AUTOINCREMENT, old_path BLOB NOT NULL, new_path BLOB NOT NULL,
    UNIQUE (old_path, new_path)
) STRICT;

CREATE TABLE mount_points (path BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;

CREATE TABLE announcements (
    source_id INTEGER PRIMARY KEY, clips TEXT NOT NULL, made_at_s INTEGER NOT NULL
) STRICT;

CREATE TABLE index_blocks (number INTEGER PRIMARY KEY, entries BLOB NOT NULL) STRICT;

CREATE TABLE stale_blocks (number INTEGER PRIMARY KEY) STRICT;

CREATE TABLE analysed_parts (id INTEGER PRIMARY KEY AUTOINCREMENT, content BLOB NOT NULL UNIQUE) STRICT;

CREATE TABLE clip_parts (
    clip_id INTEGER NOT NULL REFERENCES clips ON DELETE CASCADE,
    start_frame INTEGER NOT NULL,
    part_id INTEGER NOT NULL REFERENCES analysed_parts,
    start_us INTEGER NOT NULL,
    next_frame INTEGER,
    is_chapter INTEGER NOT NULL,
    first_number INTEGER, numbers INTEGER,
    PRIMARY KEY (clip_id, start_frame, part_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX clip_parts_by_part ON clip_parts (part_id);
CREATE TRIGGER clip_part_removed AFTER DELETE ON clip_parts BEGIN
    DELETE FROM analysed_parts
    WHERE id = old.part_id AND NOT EXISTS (SELECT 1 FROM clip_parts WHERE part_id = old.part_id);
END;

CREATE TABLE analysed_clips (
    clip_id INTEGER PRIMARY KEY REFERENCES clips ON DELETE CASCADE, revision INTEGER NOT NULL,
    has_words INTEGER NOT NULL, is_whole INTEGER NOT NULL
) STRICT;
CREATE INDEX analysed_clips_by_revision ON analysed_clips (revision);

CREATE TABLE centres (
    id INTEGER PRIMARY KEY AUTOINCREMENT, model TEXT NOT NULL, dimensions INTEGER NOT NULL,
    centre BLOB NOT NULL,
    uses INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE stretches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    part_id INTEGER NOT NULL REFERENCES analysed_parts ON DELETE CASCADE,
    kind INTEGER NOT NULL,
    origin TEXT NOT NULL, owner_id INTEGER REFERENCES clips ON DELETE CASCADE,
    made_by TEXT NOT NULL,
    start_frame INTEGER NOT NULL, start_us INTEGER NOT NULL,
    end_frame INTEGER NOT NULL, end_us INTEGER NOT NULL,
    items INTEGER NOT NULL, corrections INTEGER NOT NULL,
    channels INTEGER NOT NULL, foreign_language TEXT
) STRICT;
CREATE INDEX stretches_by_part ON stretches (part_id, kind, start_us);
CREATE INDEX stretches_by_owner ON stretches (owner_id) WHERE owner_id NOT NULL;

CREATE TABLE stretch_words (
    stretch_id INTEGER PRIMARY KEY REFERENCES stretches ON DELETE CASCADE, words BLOB NOT NULL
) STRICT;

CREATE TABLE stretch_letters (
    stretch_id INTEGER PRIMARY KEY REFERENCES stretches ON DELETE CASCADE, letters BLOB NOT NULL
) STRICT;

-- Corrections of words that a clip's subtitles no longer have. They apply again if those come back.
CREATE TABLE idle_corrections (
    clip_id INTEGER NOT NULL REFERENCES clips ON DELETE CASCADE,
    part_id INTEGER NOT NULL REFERENCES analysed_parts ON DELETE CASCADE,
    words BLOB NOT NULL, PRIMARY KEY (clip_id, part_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX idle_corrections_by_part ON idle_corrections (part_id);

CREATE TABLE seen_moments (
    id INTEGER PRIMARY KEY, first_frame INTEGER NOT NULL, frame INTEGER NOT NULL,
    last_frame INTEGER NOT NULL, time_us INTEGER NOT NULL, vector BLOB NOT NULL
) STRICT;
CREATE TRIGGER stretch_removed AFTER DELETE ON stretches WHEN old.kind = 1 BEGIN
    DELETE FROM seen_moments WHERE id BETWEEN old.id << 16 AND (old.id << 16) + 65535;
END;

CREATE TABLE stretch_sketches (
    stretch_id INTEGER PRIMARY KEY REFERENCES stretches ON DELETE CASCADE,
    centre_id INTEGER NOT NULL REFERENCES centres, sketches BLOB NOT NULL
) STRICT;

CREATE TABLE stretch_jpegs (
    stretch_id INTEGER PRIMARY KEY REFERENCES stretches ON DELETE CASCADE, jpegs BLOB NOT NULL
) STRICT;

CREATE TABLE checked_files (
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE, path BLOB NOT NULL,
    size_bytes INTEGER NOT NULL, modified_ns INTEGER NOT NULL, changed_ns INTEGER NOT NULL,
    xxh64 INTEGER,
    is_proven INTEGER NOT NULL,
    verdict INTEGER NOT NULL, checked_at_s INTEGER NOT NULL,
    first_round INTEGER NOT NULL, read_round INTEGER NOT NULL, met_round INTEGER NOT NULL,
    PRIMARY KEY (source_id, path)
) STRICT, WITHOUT ROWID;
CREATE INDEX checked_files_by_checksum ON checked_files (xxh64);

CREATE TABLE lost_copies (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    clip_id INTEGER NOT NULL REFERENCES clips ON DELETE CASCADE,
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE, path BLOB NOT NULL,
    lost_at_s INTEGER NOT NULL
) STRICT;
CREATE INDEX lost_copies_by_clip ON lost_copies (clip_id);
CREATE INDEX lost_copies_by_path ON lost_copies (source_id, path);
CREATE TRIGGER copy_lost AFTER INSERT ON lost_copies BEGIN
    INSERT INTO stale_blocks VALUES (new.clip_id >> 6) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER loss_settled AFTER DELETE ON lost_copies BEGIN
    INSERT INTO stale_blocks VALUES (old.clip_id >> 6) ON CONFLICT DO NOTHING;
END;

CREATE TABLE reports (
    id INTEGER PRIMARY KEY AUTOINCREMENT, summary TEXT NOT NULL,
    -- The batch of its job, which may be long gone.
    batch_id INTEGER NOT NULL
) STRICT;
CREATE INDEX reports_by_batch ON reports (batch_id);

-- Format 6: the search index, stored, so that it loads without a pass over the tables.

-- The entries of the clips whose `id >> 6` is `number`. One that is absent, stale or fails its
-- checksum is read from the tables instead.
CREATE TABLE index_blocks (number INTEGER PRIMARY KEY, entries BLOB NOT NULL) STRICT;

-- Those whose clips have changed since. Triggers fill it, so that no writer can forget to, not even
-- an earlier release that had the catalog open while it was upgraded.
CREATE TABLE stale_blocks (number INTEGER PRIMARY KEY) STRICT;
INSERT INTO stale_blocks SELECT DISTINCT id >> 6 FROM clips;

-- Not `OR IGNORE`, which the statement that fires a trigger overrides. A new clip needs none, as it
-- has no entry until it has a location.
CREATE TRIGGER clip_changed AFTER UPDATE OF fingerprint, size_bytes, error, log, codec, width, height,
    fps, duration_s, bit_depth, audio_channels, created, timecode, camera, reel, scene, take, traits,
    words ON clips BEGIN
    INSERT INTO stale_blocks VALUES (new.id >> 6) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER clip_removed AFTER DELETE ON clips BEGIN
    INSERT INTO stale_blocks VALUES (old.id >> 6) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER location_added AFTER INSERT ON locations BEGIN
    INSERT INTO stale_blocks VALUES (new.clip_id >> 6) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER location_changed AFTER UPDATE OF clip_id, source_id, path, state ON locations BEGIN
    INSERT INTO stale_blocks VALUES (old.clip_id >> 6), (new.clip_id >> 6) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER location_removed AFTER DELETE ON locations BEGIN
    INSERT INTO stale_blocks VALUES (old.clip_id >> 6) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER proxy_added AFTER INSERT ON proxies BEGIN
    INSERT INTO stale_blocks VALUES (new.clip_id >> 6) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER proxy_changed AFTER UPDATE ON proxies BEGIN
    INSERT INTO stale_blocks VALUES (old.clip_id >> 6), (new.clip_id >> 6) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER proxy_removed AFTER DELETE ON proxies BEGIN
    INSERT INTO stale_blocks VALUES (old.clip_id >> 6) ON CONFLICT DO NOTHING;
END;

-- The index of paths leaves some out, so removing or merging a source read every location.
CREATE INDEX locations_by_source ON locations (source_id);

-- A clip lists the OP-Atom sound of the copy that has most, so when that goes the others are read again.
CREATE TRIGGER sound_removed AFTER DELETE ON locations WHEN old.companions != x'' BEGIN
    UPDATE locations SET reader = 0
    WHERE clip_id = old.clip_id AND length(companions) < length(old.companions)
        AND (SELECT metadata ->> 'sound_atoms' FROM clips WHERE id = old.clip_id);
END;

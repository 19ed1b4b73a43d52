-- Format 7: text is folded further, and the search index has each clip's position.

-- No row need change. `words` is folded again as it is read, and the position is in `metadata`.
DELETE FROM index_blocks;
INSERT OR IGNORE INTO stale_blocks SELECT DISTINCT id >> 6 FROM clips;

DROP TRIGGER clip_changed;
CREATE TRIGGER clip_changed AFTER UPDATE OF fingerprint, size_bytes, error, log, codec, width, height,
    fps, duration_s, bit_depth, audio_channels, created, timecode, camera, reel, scene, take, traits,
    words, metadata ON clips BEGIN
    INSERT INTO stale_blocks VALUES (new.id >> 6) ON CONFLICT DO NOTHING;
END;

-- Names are folded as they are compared, so two that have come to fold alike both stay.
ALTER TABLE searches RENAME TO searches_by_key;
CREATE TABLE searches (name TEXT PRIMARY KEY, query TEXT NOT NULL) STRICT;
INSERT INTO searches SELECT name, query FROM searches_by_key;
DROP TABLE searches_by_key;

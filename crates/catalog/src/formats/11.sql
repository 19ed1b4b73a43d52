-- Production sound. A picture's pair is in its log, so that it can be undone.

ALTER TABLE clips ADD COLUMN sound_id INTEGER AS (iif(json_valid(log), log ->> '$.sound.value.clip', NULL));
-- Why the last sync found it no sound.
ALTER TABLE clips ADD COLUMN unsynced_reason TEXT;
CREATE INDEX clips_by_sound ON clips (sound_id) WHERE sound_id NOT NULL;

-- Each clip of a pair says something of the other, so each changes with it.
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

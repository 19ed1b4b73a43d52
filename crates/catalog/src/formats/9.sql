-- Format 9: what is said and seen in clips.
--
-- Results belong to a *part*: a clip's content, or one chapter of a take. Their frames and times
-- count from its start, so they are right in whichever clips have it, wherever it comes in them.

CREATE TABLE analysed_parts (id INTEGER PRIMARY KEY AUTOINCREMENT, content BLOB NOT NULL UNIQUE) STRICT;

CREATE TABLE clip_parts (
    clip_id INTEGER NOT NULL REFERENCES clips ON DELETE CASCADE,
    -- Where it starts in the take. The frame is -1 for a chapter that the take lacks at present.
    start_frame INTEGER NOT NULL,
    part_id INTEGER NOT NULL REFERENCES analysed_parts,
    start_us INTEGER NOT NULL,
    -- Where the next part starts, if there is one.
    next_frame INTEGER,
    -- Whether the take has, or had, other parts.
    is_chapter INTEGER NOT NULL,
    -- For a sequence, the number of its first frame and how many it has.
    first_number INTEGER, numbers INTEGER,
    PRIMARY KEY (clip_id, start_frame, part_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX clip_parts_by_part ON clip_parts (part_id);
CREATE TRIGGER clip_part_removed AFTER DELETE ON clip_parts BEGIN
    DELETE FROM analysed_parts
    WHERE id = old.part_id AND NOT EXISTS (SELECT 1 FROM clip_parts WHERE part_id = old.part_id);
END;

-- What filters ask of a clip that has or had results, and when those last changed.
CREATE TABLE analysed_clips (
    clip_id INTEGER PRIMARY KEY REFERENCES clips ON DELETE CASCADE, revision INTEGER NOT NULL,
    has_words INTEGER NOT NULL, is_whole INTEGER NOT NULL
) STRICT;
CREATE INDEX analysed_clips_by_revision ON analysed_clips (revision);

-- The mean of a model's vectors and their spread about it, as they were at some time.
CREATE TABLE centres (
    id INTEGER PRIMARY KEY AUTOINCREMENT, model TEXT NOT NULL, dimensions INTEGER NOT NULL,
    centre BLOB NOT NULL,
    -- How many vectors have been stored against it.
    uses INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Some of a part that has been analysed. Those of one kind and origin never overlap. A row is
-- replaced, never changed.
CREATE TABLE stretches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    part_id INTEGER NOT NULL REFERENCES analysed_parts ON DELETE CASCADE,
    -- 0 speech, 1 pictures, 2 subtitles.
    kind INTEGER NOT NULL,
    -- For subtitles: the file or track, and the clip that has it.
    origin TEXT NOT NULL, owner_id INTEGER REFERENCES clips ON DELETE CASCADE,
    -- The model, or the stamp of the subtitles.
    made_by TEXT NOT NULL,
    -- An end is the largest integer if it is the part's.
    start_frame INTEGER NOT NULL, start_us INTEGER NOT NULL,
    end_frame INTEGER NOT NULL, end_us INTEGER NOT NULL,
    -- Its words or moments, and how many of those a person has corrected.
    items INTEGER NOT NULL, corrections INTEGER NOT NULL,
    -- The channels that were listened to, and a language in them that the model lacks.
    channels INTEGER NOT NULL, foreign_language TEXT
) STRICT;
CREATE INDEX stretches_by_part ON stretches (part_id, kind, start_us);
CREATE INDEX stretches_by_owner ON stretches (owner_id) WHERE owner_id NOT NULL;

CREATE TABLE stretch_words (
    stretch_id INTEGER PRIMARY KEY REFERENCES stretches ON DELETE CASCADE, words BLOB NOT NULL
) STRICT;

-- The words as search reads them.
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

-- Its `id` is its stretch's times 65,536, plus its place there.
CREATE TABLE seen_moments (
    id INTEGER PRIMARY KEY, first_frame INTEGER NOT NULL, frame INTEGER NOT NULL,
    last_frame INTEGER NOT NULL, time_us INTEGER NOT NULL, vector BLOB NOT NULL
) STRICT;
CREATE TRIGGER stretch_removed AFTER DELETE ON stretches WHEN old.kind = 1 BEGIN
    DELETE FROM seen_moments WHERE id BETWEEN old.id << 16 AND (old.id << 16) + 65535;
END;

-- The vectors as search first reads them: on which side of a centre each value lies.
CREATE TABLE stretch_sketches (
    stretch_id INTEGER PRIMARY KEY REFERENCES stretches ON DELETE CASCADE,
    centre_id INTEGER NOT NULL REFERENCES centres, sketches BLOB NOT NULL
) STRICT;

-- Small pictures of some moments, for when no copy is at hand. Together they waste less of a page.
CREATE TABLE stretch_jpegs (
    stretch_id INTEGER PRIMARY KEY REFERENCES stretches ON DELETE CASCADE, jpegs BLOB NOT NULL
) STRICT;

-- Whether the app analyses a source's clips by itself, and the models for which it has seen to a clip.
ALTER TABLE sources ADD COLUMN analyses INTEGER NOT NULL DEFAULT 0;
ALTER TABLE clips ADD COLUMN analysis_round INTEGER;

-- Whether a copy has subtitles beside it or in it. A scan then need not ask that of every clip.
ALTER TABLE locations ADD COLUMN has_subtitles INTEGER NOT NULL DEFAULT 0;
CREATE INDEX subtitled_locations ON locations (clip_id) WHERE has_subtitles;

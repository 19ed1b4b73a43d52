-- Format 2: recognising drives, watching, and the queue.

-- What the file system knows its folder by, if it has anything that lasts.
ALTER TABLE sources ADD folder_id TEXT;
ALTER TABLE sources ADD watched INTEGER NOT NULL DEFAULT 1;
-- Why file events cannot be had.
ALTER TABLE sources ADD watch_fault TEXT;
-- JSON: the proxies that its clips get by themselves.
ALTER TABLE sources ADD proxy_request TEXT;

-- How often a process has died while making its thumbnail.
ALTER TABLE clips ADD crashes INTEGER NOT NULL DEFAULT 0;
-- Whether its source's setting has asked for its proxy, which it does once.
ALTER TABLE clips ADD was_queued INTEGER NOT NULL DEFAULT 0;
-- A rescan asks only this of each clip, and their rows are wide.
CREATE INDEX clip_thumbnails ON clips (id, thumbnail);

CREATE TABLE batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- JSON: what its jobs do.
    request TEXT NOT NULL,
    -- The paths that go with that, each ended by NUL.
    paths BLOB NOT NULL,
    webhook TEXT,
    -- Whether anything has happened that its webhook has not been told.
    has_news INTEGER NOT NULL
) STRICT;

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    batch_id INTEGER NOT NULL REFERENCES batches,
    -- 0 scan, 1 proxy.
    kind INTEGER NOT NULL,
    -- Not a reference: a job whose clip has gone fails by itself.
    clip_id INTEGER,
    -- The path under which the clip was named, which chooses among its copies.
    under BLOB,
    -- 0 running, 1 waiting, 2 waiting for a drive, 3 failed, 4 cancelled, 5 done.
    state INTEGER NOT NULL,
    -- The process that is running it, or that it is kept for.
    owner TEXT,
    crashes INTEGER NOT NULL DEFAULT 0,
    cancel_asked INTEGER NOT NULL DEFAULT 0,
    -- A JSON array of text.
    messages TEXT NOT NULL DEFAULT '[]'
) STRICT;
CREATE INDEX jobs_in_order ON jobs (state, kind, owner, crashes, id);
CREATE INDEX jobs_by_batch ON jobs (batch_id, state);
CREATE INDEX jobs_by_clip ON jobs (clip_id);

-- The queue is counted five times a second, which must not mean reading it.
CREATE TABLE job_counts (
    kind INTEGER NOT NULL,
    state INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (kind, state)
) STRICT;
CREATE TRIGGER job_added AFTER INSERT ON jobs BEGIN
    INSERT INTO job_counts VALUES (new.kind, new.state, 1) ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER job_moved AFTER UPDATE OF state ON jobs BEGIN
    UPDATE job_counts SET count = count - 1 WHERE kind = old.kind AND state = old.state;
    INSERT INTO job_counts VALUES (new.kind, new.state, 1) ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER job_removed AFTER DELETE ON jobs BEGIN
    UPDATE job_counts SET count = count - 1 WHERE kind = old.kind AND state = old.state;
    DELETE FROM batches WHERE id = old.batch_id AND NOT EXISTS (SELECT 1 FROM jobs WHERE batch_id = old.batch_id);
END;

-- Messages for webhooks that have not been delivered.
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    url TEXT NOT NULL,
    body TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    -- From 1970.
    due_ms INTEGER NOT NULL DEFAULT 0
) STRICT;

-- The farm, and urgent batches.

-- Whether the farm cannot do it.
ALTER TABLE jobs ADD COLUMN is_local INTEGER NOT NULL DEFAULT 0;
-- The opposite of urgent, so that it sorts as the other columns do.
ALTER TABLE jobs ADD COLUMN is_routine INTEGER NOT NULL DEFAULT 1;
DROP INDEX jobs_in_order;
CREATE INDEX jobs_in_order ON jobs (state, kind, owner, is_local, crashes, is_routine, id);

-- What has been sent for each job. A row with no job is still to be withdrawn.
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

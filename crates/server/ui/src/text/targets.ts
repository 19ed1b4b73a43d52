/** Who an export is for. */

import type { Editor } from "../api/types";

export interface ExportTarget {
  title: string;
  detail: string;
  format: string;
  /** Editors read one format in different ways. */
  editor?: Editor;
}

export const EXPORT_TARGETS = {
  fcpxml: {
    title: "Final Cut Pro",
    detail: "FCPXML, with proxies attached",
    format: "fcpxml",
    editor: "fcp",
  },
  xmeml: {
    title: "Premiere Pro",
    detail: "XML: a bin and a sequence",
    format: "xmeml",
    editor: "premiere",
  },
  otio: {
    title: "Resolve, and others",
    detail: "OpenTimelineIO",
    format: "otio",
    editor: "resolve",
  },
  "resolve-fcpxml": {
    title: "Resolve, by FCPXML",
    detail: "With the camera’s own timecode",
    format: "fcpxml",
    editor: "resolve",
  },
  ale: { title: "Media Composer", detail: "ALE", format: "ale" },
  edl: { title: "Any editor", detail: "CMX 3600 EDL", format: "edl" },
  csv: { title: "A spreadsheet", detail: "CSV", format: "csv" },
  html: {
    title: "A shoot report",
    detail: "One page with thumbnails, to print",
    format: "html",
  },
} satisfies Record<string, ExportTarget>;

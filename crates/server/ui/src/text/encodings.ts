/** What a sheet that is not Unicode may be in, by the labels of the Encoding Standard. */
export const ENCODINGS: Record<string, string> = {
  "windows-1252": "Western (Windows)",
  macintosh: "Western (Mac Roman)",
  "iso-8859-15": "Western (ISO 8859-15)",
  "windows-1250": "Central European (Windows)",
  "iso-8859-2": "Central European (ISO 8859-2)",
  "windows-1257": "Baltic (Windows)",
  "windows-1251": "Cyrillic (Windows)",
  "x-mac-cyrillic": "Cyrillic (Mac)",
  "koi8-u": "Cyrillic (KOI8)",
  "windows-1253": "Greek (Windows)",
  "windows-1254": "Turkish (Windows)",
  "windows-1255": "Hebrew (Windows)",
  "windows-1256": "Arabic (Windows)",
  "windows-874": "Thai (Windows)",
  "windows-1258": "Vietnamese (Windows)",
  shift_jis: "Japanese (Shift JIS)",
  "euc-jp": "Japanese (EUC-JP)",
  gb18030: "Simplified Chinese (GB 18030)",
  big5: "Traditional Chinese (Big5)",
  "euc-kr": "Korean (EUC-KR)",
};

export const DEFAULT_ENCODING = "windows-1252";

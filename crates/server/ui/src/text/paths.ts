/** The path that is meant by one typed, or pasted from a terminal or a file manager. */
export function meantPath(typed: string, home: string): string {
  const text = typed.trim();
  const quoted = /^["'“‘](.*)["'”’]$/.exec(text)?.[1];
  const path = quoted ?? (/^[/~]/.test(text) ? unescaped(text) : text);
  return path.startsWith("file:///") ? fromUrl(path) : path.replace(/^~(?=$|[/\\])/, () => home);
}

/** A terminal writes `Day 1` as `Day\ 1`. */
const unescaped = (path: string): string => path.replace(/\\([ !"#$&'()*,;<>?[\]{|}])/g, "$1");

function fromUrl(url: string): string {
  const path = url.replace(/^file:\/\/(\/(?=[a-z]:))?/i, "");
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

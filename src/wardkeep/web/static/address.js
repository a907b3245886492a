// The address holds the view, as `#view/rest?name=value`, so that a reload, a link and the Back button all find it again.

export function here() {
  const [path, ...query] = location.hash.slice(1).split("?");
  const [name, rest = ""] = path.split("/");
  return { name, rest, query: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

/** Empty values are left out. */
export function address(name, rest = "", query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return `#${name}${rest && `/${rest}`}${given && `?${given}`}`;
}

export const addressOfCall = ({ session, id }) => address("activity", session, { call: id });

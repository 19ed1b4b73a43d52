//! Finds cycles among the children of each module.
//!
//! A child stands for everything inside it. The parent's own code counts as one more child, or a
//! cycle could be hidden by moving a type into `mod.rs`.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

use crate::modules::{Crate, Name};

/// For each module, those that it uses, with one example of each use.
type Graph = BTreeMap<Name, BTreeMap<Name, String>>;

/// Describes cycles in the crate whose `lib.rs` is in this folder, with a line for each step.
pub(crate) fn find(source: &Path) -> Vec<String> {
    let mut graphs = BTreeMap::<Name, Graph>::new();
    for (user, path, home) in Crate::read(source).uses() {
        let shared = user.iter().zip(&home).take_while(|(a, b)| a == b).count();
        let [from, to] = [&user, &home].map(|it| it[..it.len().min(shared + 1)].to_vec());
        let [user_name, path, home] = [&user, &path, &home].map(|it| it.join("::"));
        let edges = graphs.entry(user[..shared].into()).or_default().entry(from).or_default();
        edges.entry(to).or_insert(format!("{user_name} uses {path}, from {home}\n"));
    }
    let mut cycles = Vec::new();
    for graph in graphs.values() {
        let mut shown = BTreeSet::new();
        for start in graph.keys() {
            if !shown.contains(start)
                && let Some(cycle) = shortest_cycle(graph, start)
            {
                cycles.push(cycle.windows(2).map(|it| graph[it[0]][it[1]].as_str()).collect());
                shown.extend(cycle);
            }
        }
    }
    cycles
}

/// The modules on the way from `start` back to it, with `start` at both ends.
fn shortest_cycle<'a>(graph: &'a Graph, start: &'a Name) -> Option<Vec<&'a Name>> {
    let (mut routes, mut seen) = (VecDeque::from([vec![start]]), BTreeSet::new());
    while let Some(route) = routes.pop_front() {
        for next in graph.get(*route.last()?).into_iter().flat_map(BTreeMap::keys) {
            let route = [&route[..], &[next]].concat();
            if next == start {
                return Some(route);
            }
            routes.extend(seen.insert(next).then_some(route));
        }
    }
    None
}

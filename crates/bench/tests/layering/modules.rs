//! Reads which module names an item of which, following imports and re-exports to the definition.
//!
//! It has no types to go by, so it does not see a method call or a field as a use.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Item, UseTree, Visibility};

/// The segments of a path. A module's starts with `crate`.
pub(crate) type Name = Vec<String>;

#[derive(Default)]
struct Module {
    /// What it defines, other than modules.
    items: BTreeSet<String>,
    /// Each `use`, with the name that it binds, or `*`.
    imports: Vec<(String, Name)>,
    /// The paths that it names, apart from re-exports.
    paths: Vec<Name>,
    reexports: Vec<Name>,
}

/// Where a path leads.
struct Target {
    /// The module that it is, or that defines it.
    home: Name,
    is_module: bool,
}

/// A crate's modules, without its tests.
#[derive(Default)]
pub(crate) struct Crate(BTreeMap<Name, Module>);

impl Crate {
    pub(crate) fn read(source: &Path) -> Self {
        let mut all = Self::default();
        all.add_file(&vec!["crate".into()], &source.join("lib.rs"));
        all
    }

    /// Adds to a module, which may have a version for each platform.
    fn add(&mut self, name: &Name, file: &Path, folder: &Path, items: &[Item]) {
        let mut module = self.0.remove(name).unwrap_or_default();
        for item in items.iter().filter(|item| !is_test_only(item)) {
            let Item::Mod(child) = item else {
                module.items.extend(defined_name(item));
                module.visit_item(item);
                continue;
            };
            let (name, folder) = (joined(name, &child.ident), folder.join(child.ident.to_string()));
            match &child.content {
                Some((_, items)) => self.add(&name, file, &folder, items),
                None => {
                    files_of(child, file, &folder).iter().for_each(|it| self.add_file(&name, it))
                }
            }
        }
        self.0.insert(name.clone(), module);
    }

    fn add_file(&mut self, name: &Name, file: &Path) {
        let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("{error}: {file:?}"));
        let syntax = syn::parse_file(&text).unwrap_or_else(|error| panic!("{error}: {file:?}"));
        let is_root = file.ends_with("lib.rs") || file.ends_with("mod.rs");
        let folder = if is_root { file.with_file_name("") } else { file.with_extension("") };
        self.add(name, file, &folder, &syntax.items);
    }

    /// Each module, a path that it names, and the other module that this leads to. A parent's
    /// re-exports of its children are left out.
    pub(crate) fn uses(&self) -> Vec<(Name, Name, Name)> {
        let mut uses = Vec::new();
        for (user, module) in &self.0 {
            for (paths, are_reexports) in [(&module.paths, false), (&module.reexports, true)] {
                for path in paths {
                    let Some(target) = self.resolve(user, path, false, &[]) else { continue };
                    let is_own = target.home == *user
                        || (are_reexports && target.home.starts_with(user))
                        // A lone word is a variable. One such as `super` only opens a scope.
                        || (target.is_module && (path.len() == 1 || user.starts_with(&target.home)));
                    uses.extend((!is_own).then(|| (user.clone(), path.clone(), target.home)));
                }
            }
        }
        uses
    }

    /// `None` for a path that leaves the crate. `following` holds the imports that led here.
    fn resolve(
        &self,
        scope: &Name,
        path: &[String],
        wants_module: bool,
        following: &[&Name],
    ) -> Option<Target> {
        let mut at = Target { home: scope.clone(), is_module: true };
        for (index, segment) in path.iter().enumerate() {
            let wants_module = wants_module || index + 1 < path.len();
            match segment.as_str() {
                _ if !at.is_module => break,
                "crate" => at.home.truncate(1),
                "super" => drop(at.home.pop()),
                "self" => {}
                name => at = self.look_up(&at.home, name, wants_module, following)?,
            }
        }
        Some(at)
    }

    /// A module and a function may share a name, which is why the caller says what it wants.
    fn look_up(
        &self,
        scope: &Name,
        name: &str,
        wants_module: bool,
        following: &[&Name],
    ) -> Option<Target> {
        let module = &self.0[scope];
        let child = Some(joined(scope, name)).filter(|child| self.0.contains_key(child));
        let child = child.map(|home| Target { home, is_module: true });
        if wants_module && child.is_some() {
            return child;
        }
        if module.items.contains(name) {
            return Some(Target { home: scope.clone(), is_module: false });
        }
        let imported_as = |wanted: &str| {
            let is_new = |path: &Name| !following.iter().any(|&it| std::ptr::eq(it, path));
            let imports = module.imports.iter().filter(|it| it.0 == wanted && is_new(&it.1));
            imports.into_iter().find_map(|(_, path)| {
                let whole = if wanted == "*" { &joined(path, name) } else { path };
                self.resolve(scope, whole, wants_module, &[following, &[path]].concat())
            })
        };
        imported_as(name).or(child).or_else(|| imported_as("*"))
    }
}

impl Module {
    fn import(&mut self, prefix: &Name, tree: &UseTree, is_reexport: bool) {
        let (name, path) = match tree {
            UseTree::Path(it) => {
                return self.import(&joined(prefix, &it.ident), &it.tree, is_reexport);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|it| self.import(prefix, it, is_reexport));
            }
            UseTree::Name(it) if it.ident == "self" => {
                (prefix.last().unwrap().clone(), prefix.clone())
            }
            UseTree::Name(it) => (it.ident.to_string(), joined(prefix, &it.ident)),
            UseTree::Rename(it) => (it.rename.to_string(), joined(prefix, &it.ident)),
            UseTree::Glob(_) => ("*".into(), prefix.clone()),
        };
        if is_reexport { &mut self.reexports } else { &mut self.paths }.push(path.clone());
        self.imports.push((name, path));
    }
}

/// Makes the visitor pass over these kinds of node where they are only for tests.
macro_rules! skip_tests {
    ($($method:ident: $node:ident),*) => {$(
        fn $method(&mut self, node: &syn::$node) {
            if !is_test_only(node) {
                visit::$method(self, node);
            }
        }
    )*};
}

impl Visit<'_> for Module {
    skip_tests!(
        visit_arm: Arm,
        visit_field: Field,
        visit_field_value: FieldValue,
        visit_impl_item: ImplItem,
        visit_stmt: Stmt,
        visit_variant: Variant
    );

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.import(&Name::new(), &item.tree, !matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(path.segments.iter().map(|it| it.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    /// The arguments of macros and attributes, in which any `a::b` is taken for a path.
    fn visit_token_stream(&mut self, tokens: &TokenStream) {
        let mut colons = 0;
        for token in tokens.clone() {
            match (&token, self.paths.last_mut()) {
                (TokenTree::Ident(word), Some(path)) if colons == 2 => path.push(word.to_string()),
                (TokenTree::Ident(word), _) => self.paths.push(vec![word.to_string()]),
                (TokenTree::Group(group), _) => self.visit_token_stream(&group.stream()),
                _ => {}
            }
            let is_colon = matches!(token, TokenTree::Punct(it) if it.as_char() == ':');
            colons = if is_colon { colons + 1 } else { 0 };
        }
    }
}

/// Those that its `path` attributes give, on any platform, and the usual one if there is such a file.
fn files_of(module: &syn::ItemMod, parent: &Path, folder: &Path) -> Vec<PathBuf> {
    let attributes = module.attrs.iter().filter(|it| !it.path().is_ident("doc"));
    let attributes = String::from_iter(attributes.map(|it| it.to_token_stream().to_string()));
    let given = attributes.split("path = \"").skip(1).filter_map(|rest| rest.split('"').next());
    let usual = [folder.join("mod.rs"), folder.with_extension("rs")];
    let files = given.map(|name| parent.with_file_name(name));
    let files = Vec::from_iter(files.chain(usual.into_iter().filter(|file| file.exists())));
    assert!(!files.is_empty(), "no file for {folder:?}");
    files
}

fn joined(path: &Name, segment: impl ToString) -> Name {
    path.iter().cloned().chain([segment.to_string()]).collect()
}

fn is_test_only(node: &impl ToTokens) -> bool {
    let tokens = Vec::from_iter(node.to_token_stream());
    let mut attributes = tokens.chunks(2).take_while(|pair| pair[0].to_string() == "#");
    attributes.any(|pair| {
        let attribute = pair[1].to_string().replace(' ', "");
        attribute == "[cfg(test)]" || attribute.starts_with("[cfg(all(test,")
    })
}

fn defined_name(item: &Item) -> Option<String> {
    let name = match item {
        Item::Const(it) => &it.ident,
        Item::Enum(it) => &it.ident,
        Item::Fn(it) => &it.sig.ident,
        Item::Macro(it) => it.ident.as_ref()?,
        Item::Static(it) => &it.ident,
        Item::Struct(it) => &it.ident,
        Item::Trait(it) => &it.ident,
        Item::Type(it) => &it.ident,
        Item::Union(it) => &it.ident,
        _ => return None,
    };
    Some(name.to_string())
}

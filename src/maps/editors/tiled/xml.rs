//! As much of XML as Tiled writes: elements, attributes, text, comments and CDATA.

use super::MapError;

const MAX_DEPTH: usize = 48;

#[derive(Default)]
pub(super) struct Element<'a> {
    pub name: &'a str,
    pub line: usize,
    pub attributes: Vec<(&'a str, String)>,
    pub children: Vec<Element<'a>>,
    pub text: String,
}

/// The root element.
pub(super) fn parse(text: &str) -> Result<Element<'_>, MapError> {
    let mut reader = Reader { rest: text, line: 1 };
    let mut document = Element::default();
    reader.content(&mut document, 0).map_err(|cause| MapError::at(reader.line, cause))?;
    document.children.into_iter().next().ok_or_else(|| MapError::new("the file has no XML in it"))
}

struct Reader<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Reader<'a> {
    /// Reads what an element holds, and its end tag.
    fn content(&mut self, parent: &mut Element<'a>, depth: usize) -> Result<(), String> {
        loop {
            parent.text += &unescape(self.take(self.rest.find('<').unwrap_or(self.rest.len())));
            if self.rest.is_empty() {
                return if depth == 0 { Ok(()) } else { Err(format!("the file ends inside <{}>", parent.name)) };
            } else if self.skip("<!--") {
                self.until("-->")?;
            } else if self.skip("<![CDATA[") {
                parent.text += self.until("]]>")?;
            } else if self.skip("<?") || self.skip("<!") {
                self.until(">")?;
            } else if self.skip("</") {
                let name = self.until(">")?.trim();
                return if name == parent.name { Ok(()) } else { Err(format!("</{name:.20}> is out of place")) };
            } else if depth == MAX_DEPTH {
                return Err(format!("elements are nested more than {MAX_DEPTH} deep"));
            } else {
                parent.children.push(self.element(depth + 1)?);
            }
        }
    }

    fn element(&mut self, depth: usize) -> Result<Element<'a>, String> {
        self.skip("<");
        let mut element = Element { line: self.line, name: self.name()?, ..Element::default() };
        while !self.skip("/>") {
            if self.skip(">") {
                self.content(&mut element, depth)?;
                break;
            }
            let key = self.name()?;
            let quote = self.skip("=").then(|| ["\"", "'"].into_iter().find(|quote| self.skip(quote))).flatten();
            let quote = quote.ok_or_else(|| format!("the attribute {key:.20} needs a value in quotes"))?;
            element.attributes.push((key, unescape(self.until(quote)?)));
        }
        Ok(element)
    }

    fn name(&mut self) -> Result<&'a str, String> {
        match self.rest.find(|letter: char| !letter.is_alphanumeric() && !"_-:.".contains(letter)) {
            Some(0) => Err(format!("expected a name, not `{:.20}`", self.rest.lines().next().unwrap_or_default())),
            Some(length) => Ok(self.take(length)),
            None => Err("the file ends inside a tag".into()),
        }
    }

    /// Passes white space, and then `token` if that is next.
    fn skip(&mut self, token: &str) -> bool {
        self.take(self.rest.len() - self.rest.trim_start().len());
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    /// Passes `end`, and returns what came before it.
    fn until(&mut self, end: &str) -> Result<&'a str, String> {
        let text = self.take(self.rest.find(end).ok_or_else(|| format!("the file ends before the closing {end}"))?);
        self.take(end.len());
        Ok(text)
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.line += taken.bytes().filter(|&byte| byte == b'\n').count();
        self.rest = rest;
        taken
    }
}

fn unescape(text: &str) -> String {
    let mut pieces = text.split('&');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let known = piece.split_once(';').and_then(|(name, rest)| Some((entity(name)?, rest)));
        let (letter, rest) = known.unwrap_or(('&', piece));
        plain.push(letter);
        plain += rest;
    }
    plain
}

fn entity(name: &str) -> Option<char> {
    match name {
        "amp" => Some('&'),
        "lt" => Some('<'),
        "gt" => Some('>'),
        "quot" => Some('"'),
        "apos" => Some('\''),
        _ => char::from_u32(match name.strip_prefix("#x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok()?,
            None => name.strip_prefix('#')?.parse().ok()?,
        }),
    }
}

//! The nine kernels (Bertini, sections 4.2 and 4.3). They compare users, links or tags with one another, as vectors
//! over a third kind.

use crate::cube::{AnyId, Cube, Kind, UserId};
use crate::error::Error;
use crate::profile::Profile;
use crate::sparse::{
    Accumulator, Contenders, Id, IdVec, Matrix, Table, Vector, best, cosine, ratio, square, sum,
};

/// The options of a kernel.
#[derive(Clone, Copy, Debug, Default)]
pub struct KernelOptions {
    /// The kind of the answers. By default, the kind asked about.
    pub to: Option<Kind>,
    /// The kind that the vectors range over. The default is links for users and tags, and tags for links. When two
    /// different kinds are compared, it must be the third.
    pub space: Option<Kind>,
    /// The plain inner product, not the cosine.
    pub raw: bool,
    /// Vectors from the TF-IDF matrices, not from the counts.
    pub tfidf: bool,
    /// Leaves out links and tags that fewer users have.
    pub min_users: usize,
}

/// One answer of a kernel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// The neighbour, which is of the kind [`KernelOptions::to`].
    pub id: AnyId,
    /// The kernel's value, above 0.
    pub score: f32,
    /// The distance that the kernel induces.
    pub distance: f32,
}

/// A prepared similarity measure. It can be shared between threads.
pub struct Kernel {
    cube: Cube,
    from: Kind,
    to: Kind,
    space: Kind,
    options: KernelOptions,
    /// A row for each thing that can be asked about.
    vectors: Matrix<u32, u32>,
    /// A column for each possible answer.
    answers: Matrix<u32, u32>,
    /// Each answer's squared length.
    squares: IdVec<u32, f64>,
    /// Turns an inner product into something proportional to the score; 0 for what is left out.
    factors: IdVec<u32, f32>,
}

impl Kernel {
    /// Prepares to compare things of the kind `from`.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the space is one of the two kinds compared.
    pub fn new(cube: &Cube, from: Kind, options: KernelOptions) -> Result<Self, Error> {
        let to = options.to.unwrap_or(from);
        let spaces: Vec<Kind> =
            [Kind::Link, Kind::Tag, Kind::User].into_iter().filter(|&s| s != from && s != to).collect();
        let space = options.space.unwrap_or(spaces[0]);
        let side = |kind: Kind| {
            table(cube, kind, space, options.tfidf).ok_or_else(|| {
                let spaces: Vec<&str> = spaces.iter().map(|space| space.name()).collect();
                let (from, to, spaces) = (from.name(), to.name(), spaces.join(" or "));
                Error::Invalid(format!("the space in which to compare a {from} with a {to} must be {spaces}"))
            })
        };
        let answers = side(to)?;
        let vectors = if from == to { answers.rows.clone() } else { side(from)?.rows };
        let squares = answers.rows.squares();
        let factor = |(id, &square): (AnyId, &f64)| match () {
            () if to != Kind::User && cube.popularity(id) < options.min_users => 0.0,
            () if options.raw => 1.0,
            () => ratio(1.0, square.sqrt()) as f32,
        };
        let factors = cube.ids(to).zip(squares.iter()).map(factor).collect();
        let (cube, answers) = (cube.clone(), answers.columns);
        Ok(Self { cube, from, to, space, options, vectors, answers, squares, factors })
    }

    /// The `n` nearest neighbours of `id`, without itself. Ties are ordered by name. The result is empty if `id` is
    /// not of the kind that the kernel was prepared for.
    pub fn nearest(&self, id: impl Into<AnyId>, n: usize) -> Vec<Neighbour> {
        let id = id.into();
        if id.kind != self.from {
            return Vec::new();
        }
        self.search(&self.vectors.row(id.number).to_vector(), Some(id), n)
    }

    /// Like [`Self::nearest`], for a profile that need not be in the cube. The kernel must compare users.
    pub fn nearest_to(&self, profile: &Profile, n: usize) -> Vec<Neighbour> {
        let vector = match (self.from, self.space) {
            (Kind::User, Kind::Link) => self.weighted(&profile.links, &self.cube.user_links),
            (Kind::User, _) => self.weighted(&profile.tags, &self.cube.user_tags),
            _ => return Vec::new(),
        };
        self.search(&vector, profile.owner.map(AnyId::from), n)
    }

    fn weighted<C: Id>(&self, vector: &[(C, f64)], table: &Table<UserId, C>) -> Vector<u32> {
        let total = sum(vector);
        // Rounded as the matrix's entries are, so that a user's profile and their row agree.
        let tfidf = |id, value: f64| f64::from((value / total * table.idf(id)) as f32);
        let weight = |id, value| if self.options.tfidf { tfidf(id, value) } else { value };
        vector.iter().map(|&(id, value)| (bytemuck::cast(id), weight(id, value))).collect()
    }

    fn search(&self, vector: &[(u32, f64)], itself: Option<AnyId>, n: usize) -> Vec<Neighbour> {
        let itself = itself.filter(|_| self.from == self.to);
        let own_square = square(vector);
        let mut contenders = Contenders::new(n.saturating_add(itself.iter().len()));
        let factors = &self.factors;
        let mut offer = |id: u32, product: f64| contenders.offer(product as f32 * factors[id], (id, product));
        match *vector {
            // Half of all tags are on one link and most links have one user. Those have nothing to add up.
            [(row, weight)] => self.answers.row(row).iter().for_each(|(id, value)| offer(id, value * weight)),
            _ => Accumulator::product(vector, &self.answers).drain_with_zeros(offer),
        }

        let score = |number: u32, product| match self.options.raw {
            true => product,
            false => cosine(product, own_square, self.squares[number]),
        };
        let others = contenders.finish().filter(|&(number, _)| itself.is_none_or(|id| id.number != number));
        let neighbour = |(number, score): (u32, f64)| {
            let selves = if self.options.raw { own_square + self.squares[number] } else { 2.0 };
            let distance = (selves - 2.0 * score).max(0.0).sqrt() as f32;
            Neighbour { id: AnyId { kind: self.to, number }, score: score as f32, distance }
        };
        let nearest = best(others.map(|(number, product)| (number, score(number, product))), n);
        nearest.into_iter().map(neighbour).collect()
    }
}

/// The matrix that joins two kinds, if they differ. TF-IDF is taken of U, H or T, and never of a transpose.
fn table(cube: &Cube, rows: Kind, columns: Kind, tfidf: bool) -> Option<Table<u32, u32>> {
    let counts = match (rows, columns) {
        _ if rows == columns => return None,
        (Kind::Link, Kind::Tag) => cube.link_tags.cast(),
        (Kind::User, Kind::Tag) => cube.user_tags.cast(),
        (Kind::User, Kind::Link) => cube.user_links.cast(),
        _ => return Some(table(cube, columns, rows, tfidf)?.flipped()),
    };
    Some(if tfidf { counts.tfidf() } else { counts })
}

/// The normalised kernel between one vector and every row of a table.
pub(crate) struct Cosines<R, C> {
    columns: Matrix<C, R>,
    squares: IdVec<R, f64>,
}

impl<R: Id, C: Id> Cosines<R, C> {
    pub fn new(table: &Table<R, C>) -> Self {
        Self { squares: table.rows.squares(), columns: table.columns.clone() }
    }

    /// The rows whose kernel is above 0, except `skip`, in no particular order.
    pub fn with(&self, vector: &[(C, f64)], skip: Option<R>) -> Vec<(R, f64)> {
        let own_square = square(vector);
        let mut kernel = Accumulator::product(vector, &self.columns).take_unsorted();
        kernel.retain(|&(row, _)| Some(row) != skip);
        kernel.iter_mut().for_each(|(row, value)| *value = cosine(*value, own_square, self.squares[*row]));
        kernel
    }
}

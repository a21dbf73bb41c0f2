//! The nine kernels: any kind against any kind, in the space of a kind that is neither's.

use crate::sparse::{Accumulator, Contenders, Matrix, Table, Vector, cosine, ratio, square};
use crate::{Cube, Error, Id, Kind, Profile};

/// Which kernel, beyond the kind that is asked about.
#[derive(Clone, Copy, Debug, Default)]
pub struct KernelOptions {
    /// The kind of the answers. By default, the kind asked about.
    pub to: Option<Kind>,
    /// By default links for users and tags, and tags for links. Two kinds leave only one choice.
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
    /// Of the kind [`Kernel::to`].
    pub id: Id,
    /// The kernel's value, above 0.
    pub score: f32,
    /// The distance that the kernel induces.
    pub distance: f32,
}

/// A similarity, ready to answer many questions, from many threads.
pub struct Kernel {
    cube: Cube,
    from: Kind,
    to: Kind,
    space: Kind,
    options: KernelOptions,
    /// A row for each thing that can be asked about.
    vectors: Matrix,
    /// A column for each possible answer.
    answers: Matrix,
    /// Each answer's squared length.
    squares: Vec<f64>,
    /// Turns an inner product into something proportional to the score; 0 for what is left out.
    factors: Vec<f32>,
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
            let (table, flipped) = cube.table(kind, space).ok_or_else(|| {
                let spaces: Vec<&str> = spaces.iter().map(|space| space.name()).collect();
                let (from, to, spaces) = (from.name(), to.name(), spaces.join(" or "));
                Error::Invalid(format!("the space in which to compare a {from} with a {to} must be {spaces}"))
            })?;
            let table = if options.tfidf { table.tfidf() } else { table.clone() };
            Ok::<Table, Error>(if flipped { table.flipped() } else { table })
        };
        let answers = side(to)?;
        let vectors = if from == to { answers.rows.clone() } else { side(from)?.rows };
        let squares = answers.rows.squares();
        let factor = |(id, &square): (Id, &f64)| match () {
            () if to != Kind::User && cube.popularity(to, id) < options.min_users => 0.0,
            () if options.raw => 1.0,
            () => ratio(1.0, square.sqrt()) as f32,
        };
        let factors = (0..).zip(&squares).map(factor).collect();
        Ok(Self {
            cube: cube.clone(),
            from,
            to,
            space,
            options,
            vectors,
            answers: answers.columns,
            squares,
            factors,
        })
    }

    /// The kind of the answers.
    pub fn to(&self) -> Kind {
        self.to
    }

    /// The `n` things most like this one, without itself. Ties go by name.
    pub fn nearest(&self, id: Id, n: usize) -> Vec<Neighbour> {
        self.search(&self.vectors.row(id).to_vector(), Some(id), n)
    }

    /// As [`Self::nearest`] for a kernel from users, for a profile that the cube need not hold.
    pub fn nearest_to(&self, profile: &Profile, n: usize) -> Vec<Neighbour> {
        let Some((table, _)) = self.cube.table(Kind::User, self.space).filter(|_| self.from == Kind::User)
        else {
            return Vec::new();
        };
        let mut vector: Vector = profile.vector(self.space).to_vec();
        if self.options.tfidf {
            let sum: f64 = vector.iter().map(|(_, value)| value).sum();
            // Rounded as the matrix's entries are, so that a user's profile and their row agree.
            vector
                .iter_mut()
                .for_each(|(id, value)| *value = f64::from((*value / sum * table.idf(*id)) as f32));
        }
        self.search(&vector, profile.owner, n)
    }

    fn search(&self, vector: &[(Id, f64)], itself: Option<Id>, n: usize) -> Vec<Neighbour> {
        let itself = itself.filter(|_| self.from == self.to);
        let own_square = square(vector);
        let mut contenders = Contenders::new(n.saturating_add(itself.iter().len()));
        let factors = &self.factors[..];
        let mut offer =
            |id: Id, product: f64| contenders.offer(product as f32 * factors[id as usize], (id, product));
        match *vector {
            // Half of all tags are on one link and most links have one user. Those have nothing to add up.
            [(row, weight)] => self.answers.row(row).iter().for_each(|(id, value)| offer(id, value * weight)),
            _ => Accumulator::product(vector, &self.answers).drain_with_zeros(offer),
        }

        let neighbour = |(id, product): (Id, f64)| {
            let other_square = self.squares[id as usize];
            let (score, selves) = match self.options.raw {
                true => (product, own_square + other_square),
                false => (cosine(product, own_square, other_square), 2.0),
            };
            Neighbour { id, score: score as f32, distance: (selves - 2.0 * score).max(0.0).sqrt() as f32 }
        };
        let mut nearest: Vec<Neighbour> = contenders.finish().map(neighbour).collect();
        nearest.retain(|near| near.score > 0.0 && Some(near.id) != itself);
        nearest.sort_unstable_by_key(|near| u64::from(!near.score.to_bits()) << 32 | u64::from(near.id));
        nearest.truncate(n);
        nearest
    }
}

/// The normalised kernel between one vector and every row of a table.
pub(crate) struct Cosines {
    table: Table,
    squares: Vec<f64>,
}

impl Cosines {
    pub fn new(table: Table) -> Self {
        Self { squares: table.rows.squares(), table }
    }

    /// The rows with a kernel above 0, but for `skip`, in no set order.
    pub fn with(&self, vector: &[(Id, f64)], skip: Option<Id>) -> Vec<(Id, f64)> {
        let own_square = square(vector);
        let mut kernel = Accumulator::product(vector, &self.table.columns).take_unsorted();
        kernel.retain(|&(row, _)| Some(row) != skip);
        kernel
            .iter_mut()
            .for_each(|(row, value)| *value = cosine(*value, own_square, self.squares[*row as usize]));
        kernel
    }
}

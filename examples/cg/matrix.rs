//! The matrices, and their product with a vector.

use std::fmt;
use std::num::IntErrorKind;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use granum::prelude::*;
use nalgebra_sparse::io::{MatrixMarketErrorKind, load_coo_from_matrix_market_str};
use nalgebra_sparse::{CooMatrix, CsrMatrix};

#[allow(clippy::large_enum_variant, reason = "a run has one matrix")]
pub enum Matrix {
    /// The seven-point Laplacian on a cube with this many points a side, and zeros around it.
    Poisson(usize),
    /// Compressed rows: row `i` has the entries from `starts[i]` to `starts[i + 1]`.
    Sparse { starts: View<u32>, columns: View<u32>, values: View<f64> },
}

fn parse(text: &str) -> Result<CooMatrix<f64>> {
    // The parser takes neither a byte-order mark nor blank lines before the sizes, and panics at a huge index.
    let (mut lines, mut has_sizes) = (Vec::new(), false);
    for line in text.trim_start_matches('\u{feff}').trim_start().lines().map(str::trim) {
        let is_huge =
            |word: &&str| word.parse::<usize>().is_err_and(|error| *error.kind() == IntErrorKind::PosOverflow);
        let indices = if line.starts_with('%') {
            0
        } else if has_sizes {
            2
        } else {
            3
        };
        if let Some(index) = line.split_whitespace().take(indices).find(is_huge) {
            anyhow::bail!("{index} in line {} is too large for a size or an index", lines.len() + 1);
        }
        has_sizes |= indices > 0 && !line.is_empty();
        lines.push(if line.is_empty() && !has_sizes { "%" } else { line });
    }
    let text = lines.join("\n");
    let parsed = load_coo_from_matrix_market_str(&text).or_else(|error| {
        if error.kind() != MatrixMarketErrorKind::TypeMismatch {
            return Err(error);
        }
        let integers = load_coo_from_matrix_market_str::<i64>(&text)?;
        let entries = integers.triplet_iter().map(|(row, column, &value)| (row, column, value as f64));
        Ok(CooMatrix::try_from_triplets_iter(integers.nrows(), integers.ncols(), entries)?)
    });
    parsed.map_err(|error| anyhow!("it is not a Matrix Market file of real numbers: {}", error.message()))
}

impl Matrix {
    pub fn read(device: &Device, path: &Path) -> Result<Self> {
        let entries = parse(&String::from_utf8_lossy(&std::fs::read(path)?))?;
        let (rows, columns) = (entries.nrows(), entries.ncols());
        ensure!(rows == columns, "the matrix is not square: it has {rows} rows and {columns} columns");
        ensure!(
            (1..=entries.nnz()).contains(&rows),
            "the matrix is singular: it has {rows} rows and {} entries",
            entries.nnz()
        );
        if let Some((row, column, value)) = entries.triplet_iter().find(|(.., value)| !value.is_finite()) {
            anyhow::bail!("the entry in row {} and column {} is {value}", row + 1, column + 1);
        }
        let matrix = CsrMatrix::from(&entries);
        let narrow =
            |indices: &[usize]| indices.iter().map(|&index| u32::try_from(index)).collect::<Result<Vec<_>, _>>();
        Ok(Self::Sparse {
            starts: View::from_slice(device, "starts", &narrow(matrix.row_offsets())?)?,
            columns: View::from_slice(device, "columns", &narrow(matrix.col_indices())?)?,
            values: View::from_slice(device, "values", matrix.values())?,
        })
    }

    pub fn rows(&self) -> usize {
        match self {
            Self::Poisson(side) => side.pow(3),
            Self::Sparse { starts, .. } => starts.len() - 1,
        }
    }

    /// The bytes of the matrix that one product reads.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Poisson(_) => 0,
            Self::Sparse { starts, values, .. } => 4 * starts.len() + 12 * values.len(),
        }
    }

    /// `y = A x`
    pub fn multiply(&self, x: &View<f64>, y: &mut View<f64>) -> granum::Result<()> {
        match self {
            &Self::Poisson(n) => x.device().parallel_for(
                "laplacian",
                [0..n, 0..n, 0..n],
                kernel!(|[i, j, k]| {
                    let here = (i * n + j) * n + k;
                    let mut sum = 6.0 * x[here];
                    for (coordinate, stride) in [(i, n * n), (j, n), (k, 1)] {
                        sum -= if coordinate > 0 { x[here - stride] } else { 0.0 };
                        sum -= if coordinate + 1 < n { x[here + stride] } else { 0.0 };
                    }
                    y[here] = sum;
                }),
            ),
            Self::Sparse { starts, columns, values } => x.device().parallel_for(
                "sparse product",
                0..y.len(),
                kernel!(|i| y[i] =
                    (starts[i] as usize..starts[i + 1] as usize).map(|k| values[k] * x[columns[k] as usize]).sum()),
            ),
        }
    }
}

impl fmt::Display for Matrix {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Poisson(side) => write!(f, "Poisson on {side}³ points, {} rows", self.rows()),
            Self::Sparse { values, .. } => write!(f, "{} rows, {} entries", self.rows(), values.len()),
        }
    }
}

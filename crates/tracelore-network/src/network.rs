//! A network's sizes and weights.

use fearless_simd::Simd;

use crate::activation::add;
use crate::grid::{Grid, LINE, View};
use crate::product::{add_product, add_transposed_product};

/// The length of an input's embedding.
pub(crate) const EMBEDDING: usize = 32;
/// The width of the layer in which the memory meets the class, to predict the detail.
pub(crate) const MIXING: usize = 32;
/// The input, forget, candidate and output gates lie side by side.
pub(crate) const GATES: usize = 4;
/// Memories start with lifetimes of up to this many steps, without which long dependencies are rarely found.
const LONGEST_MEMORY: f32 = 100.0;

/// The sizes of a [`Network`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    /// The number of different inputs.
    pub inputs: usize,
    /// The units in each layer and direction: a multiple of [`LINE`].
    pub hidden: usize,
    pub layers: usize,
    pub bidirectional: bool,
    pub classes: usize,
    /// The number of different details, which may be zero.
    pub details: usize,
}

/// Where the matrices of `x · weights + bias` are among a network's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Affine {
    pub weights: usize,
    pub bias: usize,
}

/// One direction of one layer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub input: Affine,
    pub recurrent: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Details {
    pub mixing: Affine,
    /// Classes × `MIXING`.
    pub of_class: usize,
    pub scores: Affine,
}

/// Which matrix is which.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    /// Layer after layer, each with its directions.
    pub cells: Vec<Cell>,
    pub classes: Affine,
    pub details: Option<Details>,
    /// The rows and columns of each matrix.
    pub sizes: Vec<[usize; 2]>,
}

impl Shape {
    pub(crate) fn directions(self) -> usize {
        1 + usize::from(self.bidirectional)
    }

    fn plan(self) -> Plan {
        let (mut sizes, outputs) = (Vec::new(), self.directions() * self.hidden);
        let mut matrix = |rows: usize, columns: usize| {
            sizes.push([rows, columns.next_multiple_of(LINE)]);
            sizes.len() - 1
        };
        let affine = |matrix: &mut dyn FnMut(usize, usize) -> usize, rows, columns| Affine {
            weights: matrix(rows, columns),
            bias: matrix(1, columns),
        };
        let cells = (0..self.layers * self.directions())
            .map(|cell| Cell {
                input: affine(
                    &mut matrix,
                    if cell < self.directions() { EMBEDDING } else { outputs },
                    GATES * self.hidden,
                ),
                recurrent: matrix(self.hidden, GATES * self.hidden),
            })
            .collect();
        let classes = affine(&mut matrix, outputs, self.classes);
        let details = (self.details > 0).then(|| Details {
            mixing: affine(&mut matrix, outputs, MIXING),
            of_class: matrix(self.classes, MIXING),
            scores: affine(&mut matrix, MIXING, self.details),
        });
        Plan { cells, classes, details, sizes }
    }

    /// The number of weights, padding included.
    pub fn weight_count(self) -> usize {
        self.plan().sizes.iter().map(|[rows, columns]| rows * columns).sum::<usize>() + self.inputs * EMBEDDING
    }
}

/// The weights of an LSTM.
#[derive(Clone, Debug)]
pub struct Network {
    pub(crate) shape: Shape,
    pub(crate) plan: Plan,
    pub(crate) matrices: Vec<Grid>,
    /// Inputs × `EMBEDDING`. A batch uses few of its rows.
    pub(crate) embeddings: Grid,
    /// What the backward pass multiplies by.
    pub(crate) transposes: Vec<Grid>,
}

impl Network {
    fn zeros(shape: Shape) -> Self {
        let plan = shape.plan();
        let matrices = plan.sizes.iter().map(|&[rows, columns]| Grid::zeros(rows, columns)).collect();
        let transposes = vec![Grid::default(); plan.sizes.len()];
        Self { shape, plan, matrices, embeddings: Grid::zeros(shape.inputs, EMBEDDING), transposes }
    }

    /// A network to start training from. `uniform` draws from 0 to 1.
    pub fn random(shape: Shape, mut uniform: impl FnMut() -> f32) -> Self {
        let mut network = Self::zeros(shape);
        let mut scatter =
            |matrix: &mut Grid, reach: f32| matrix.all_mut().fill_with(|| reach * (2.0 * uniform() - 1.0));
        scatter(&mut network.embeddings, 1.0);
        for matrix in network.matrices.iter_mut().filter(|matrix| matrix.row_count() > 1) {
            scatter(matrix, (matrix.row_count() as f32).sqrt().recip());
        }
        for cell in &network.plan.cells {
            let bias = network.matrices[cell.input.bias].all_mut();
            for unit in 0..shape.hidden {
                let ln_lifetime = uniform() * LONGEST_MEMORY.ln();
                (bias[unit], bias[shape.hidden + unit]) = (-0.5 * ln_lifetime, ln_lifetime);
            }
        }
        network.transpose();
        network
    }

    /// The network whose [`Network::weights`] these are, if they fit `shape`.
    pub fn from_weights(shape: Shape, weights: &[f32]) -> Option<Self> {
        (weights.len() == shape.weight_count()).then(|| {
            let (mut network, mut weights) = (Self::zeros(shape), weights.iter().copied());
            for matrix in network.matrices.iter_mut().chain([&mut network.embeddings]) {
                matrix.all_mut().iter_mut().zip(&mut weights).for_each(|(cell, weight)| *cell = weight);
            }
            network.transpose();
            network
        })
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Every weight, matrix after matrix, with the embeddings last.
    pub fn weights(&self) -> Vec<f32> {
        self.matrices.iter().chain([&self.embeddings]).flat_map(|matrix| matrix.all().values).copied().collect()
    }

    /// Adds `noise` to every weight but the embeddings while `work` runs.
    pub fn with_noise<T>(&mut self, mut noise: impl FnMut() -> f32, work: impl FnOnce(&Self) -> T) -> T {
        let clean = self.matrices.clone();
        self.matrices.iter_mut().flat_map(Grid::all_mut).for_each(|weight| *weight += noise());
        self.transpose();
        let result = work(self);
        self.matrices = clean;
        self.transpose();
        result
    }

    pub(crate) fn transpose(&mut self) {
        for (transpose, matrix) in self.transposes.iter_mut().zip(&self.matrices) {
            // Biases and tables are never multiplied by.
            if matrix.row_count() % LINE == 0 {
                transpose.transpose(matrix);
            }
        }
    }

    /// Sets `outputs` to `inputs · weights + bias`.
    #[inline(always)]
    pub(crate) fn apply<S: Simd>(&self, simd: S, affine: Affine, inputs: View, outputs: &mut Grid) {
        let bias = self.matrices[affine.bias].row(0);
        outputs.resize(inputs.values.len() / inputs.columns, bias.len());
        outputs.all_mut().chunks_exact_mut(bias.len()).for_each(|row| row.copy_from_slice(bias));
        add_product(simd, outputs.all_mut(), inputs, self.matrices[affine.weights].all());
    }

    /// Given the `slopes` of the loss by the outputs of [`Network::apply`], adds those by its weights and its inputs.
    #[inline(always)]
    pub(crate) fn trace_back<S: Simd>(
        &self,
        simd: S,
        affine: Affine,
        [inputs, slopes]: [View; 2],
        gradient: &mut [Grid],
        input_slopes: &mut Grid,
    ) {
        slopes.values.chunks_exact(slopes.columns).for_each(|row| add(simd, gradient[affine.bias].all_mut(), row));
        add_transposed_product(simd, gradient[affine.weights].all_mut(), inputs, slopes);
        add_product(simd, input_slopes.all_mut(), slopes, self.transposes[affine.weights].all());
    }
}

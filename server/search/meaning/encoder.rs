//! The forward pass of all-MiniLM-L6-v2, a small BERT whose mean output stands for a sentence.
//!
//! A general runtime would bring over a hundred crates for these few matrix products.

use anyhow::{Context, Result};
use ndarray::{Array1, Array2, Axis, s};
use safetensors::SafeTensors;

use super::model_files;
use super::word_pieces::WordPieces;

const LAYERS: usize = 6;
const HEAD_WIDTH: usize = 32;
/// The length that the model was trained at.
const MAX_PIECES: usize = 128;

pub(super) struct Encoder {
    pieces: WordPieces,
    words: Array2<f32>,
    positions: Array2<f32>,
    segments: Array2<f32>,
    norm: Weights,
    layers: Vec<Layer>,
}

struct Layer {
    query: Weights,
    key: Weights,
    value: Weights,
    attended: Weights,
    attended_norm: Weights,
    widened: Weights,
    narrowed: Weights,
    narrowed_norm: Weights,
}

/// Those of a linear map or of a normalisation. A vector is a matrix of one row.
struct Weights {
    weight: Array2<f32>,
    bias: Array2<f32>,
}

impl Encoder {
    pub(crate) fn load() -> Result<Self> {
        let vocabulary = String::from_utf8(model_files::read(model_files::VOCABULARY)?)?;
        let bytes = model_files::read(model_files::WEIGHTS)?;
        let file = SafeTensors::deserialize(&bytes)?;
        let layer = |number| {
            let weights = |name| Weights::load(&file, &format!("encoder.layer.{number}.{name}"));
            Ok(Layer {
                query: weights("attention.self.query")?,
                key: weights("attention.self.key")?,
                value: weights("attention.self.value")?,
                attended: weights("attention.output.dense")?,
                attended_norm: weights("attention.output.LayerNorm")?,
                widened: weights("intermediate.dense")?,
                narrowed: weights("output.dense")?,
                narrowed_norm: weights("output.LayerNorm")?,
            })
        };
        Ok(Self {
            pieces: WordPieces::new(&vocabulary),
            words: matrix(&file, "embeddings.word_embeddings.weight")?,
            positions: matrix(&file, "embeddings.position_embeddings.weight")?,
            segments: matrix(&file, "embeddings.token_type_embeddings.weight")?,
            norm: Weights::load(&file, "embeddings.LayerNorm")?,
            layers: (0..LAYERS).map(layer).collect::<Result<_>>()?,
        })
    }

    /// A vector of length 1.
    pub(crate) fn embed(&self, text: &str) -> Vec<f32> {
        let ids = self.pieces.encode(text, MAX_PIECES);
        let input = self.words.select(Axis(0), &ids)
            + self.positions.slice(s![..ids.len(), ..])
            + self.segments.row(0);
        let output = self
            .layers
            .iter()
            .fold(self.norm.normalise(input), |state, layer| {
                layer.forward(&state)
            });
        let sum: Array1<f32> = output.sum_axis(Axis(0));
        (&sum / sum.dot(&sum).sqrt()).to_vec()
    }
}

impl Layer {
    fn forward(&self, state: &Array2<f32>) -> Array2<f32> {
        let state = self
            .attended_norm
            .normalise(self.attended.map(&self.attend(state)) + state);
        let gelu = |x: f32| 0.5 * x * (1.0 + libm::erff(x * std::f32::consts::FRAC_1_SQRT_2));
        let wide = self.widened.map(&state).mapv_into(gelu);
        self.narrowed_norm
            .normalise(self.narrowed.map(&wide) + state)
    }

    fn attend(&self, state: &Array2<f32>) -> Array2<f32> {
        let (query, key, value) = (
            self.query.map(state),
            self.key.map(state),
            self.value.map(state),
        );
        let mut attended = Array2::zeros(state.raw_dim());
        for start in (0..state.ncols()).step_by(HEAD_WIDTH) {
            let head = s![.., start..start + HEAD_WIDTH];
            let mut shares =
                query.slice(head).dot(&key.slice(head).t()) / (HEAD_WIDTH as f32).sqrt();
            for mut row in shares.rows_mut() {
                let highest = row.fold(f32::MIN, |highest, &it| highest.max(it));
                row.mapv_inplace(|it| (it - highest).exp());
                let sum = row.sum();
                row /= sum;
            }
            attended
                .slice_mut(head)
                .assign(&shares.dot(&value.slice(head)));
        }
        attended
    }
}

impl Weights {
    fn load(file: &SafeTensors, name: &str) -> Result<Self> {
        Ok(Self {
            weight: matrix(file, &format!("{name}.weight"))?,
            bias: matrix(file, &format!("{name}.bias"))?,
        })
    }

    fn map(&self, rows: &Array2<f32>) -> Array2<f32> {
        rows.dot(&self.weight.t()) + &self.bias
    }

    fn normalise(&self, mut rows: Array2<f32>) -> Array2<f32> {
        for mut row in rows.rows_mut() {
            let width = row.len() as f32;
            let mean = row.sum() / width;
            row -= mean;
            let deviation = (row.dot(&row) / width + 1e-12).sqrt();
            row /= deviation;
        }
        rows * &self.weight + &self.bias
    }
}

fn matrix(file: &SafeTensors, name: &str) -> Result<Array2<f32>> {
    let tensor = file.tensor(name)?;
    let numbers: Vec<f32> = tensor
        .data()
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| f32::from_le_bytes(bytes))
        .collect();
    let columns = *tensor.shape().last().context("a tensor has no shape")?;
    Ok(Array2::from_shape_vec(
        (numbers.len() / columns, columns),
        numbers,
    )?)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The figures are from ONNX Runtime and Hugging Face's tokenizer, on the same model.
    #[test]
    fn embeddings_equal_the_reference() {
        model_files::download().unwrap();
        let vector = Encoder::load()
            .unwrap()
            .embed("Naïve retries of `chargeCard()` aren't idempotent: 请求 🙂");
        let reference = [-0.10491, 0.13352, -0.05209, 0.04299, -0.00335, -0.06582];
        assert!(
            vector
                .iter()
                .zip(reference)
                .all(|(ours, theirs)| (ours - theirs).abs() < 1e-4),
            "{:?}",
            &vector[..6]
        );
    }
}

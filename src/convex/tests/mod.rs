mod callbacks;
mod hull;
mod pairs;

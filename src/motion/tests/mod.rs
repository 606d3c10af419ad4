mod cast;
mod response;

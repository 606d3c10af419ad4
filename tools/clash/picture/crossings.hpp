// Where the view's rays pass through a part, found by rasterising its triangles.
#pragma once
#include "camera.hpp"

/// Where the ray of a sample passes through a part's surface.
struct Crossing {
    /// In samples.
    float depth;
    /// In the axes of a PixelPoint, and turned towards the viewer.
    std::array<float, 3> normal;
};

/// The crossings of one sample, nearest first.
struct CrossingList {
    const Crossing *first;
    std::size_t size;

    const Crossing &operator[](std::size_t i) const { return first[i]; }
};

/// The crossings of one part for each sample of a rectangle.
class Crossings {
public:
    /// `to_view` takes the triangles to PixelPoints. No ray slips between neighbours, or crosses both.
    void rasterise(const std::vector<vde::collision::Triangle3D> &triangles, const Placement &to_view,
                   const Rectangle &area);

    CrossingList at(int x, int y) const {
        const Range &range = ranges_[index(x, y)];
        return {sorted_.data() + range.start, range.size};
    }

    /// Whether an outline or a crease passes through a crossing. It looks at the samples around it.
    bool is_on_edge(int x, int y, std::size_t layer) const;

private:
    struct Range {
        std::uint32_t start, size;
    };
    /// The samples of one row that a triangle covers.
    struct Span {
        int y, left, right;
        /// At `left`, and its change from sample to sample.
        double depth, slope;
        std::array<float, 3> normal;
    };

    std::size_t index(int x, int y) const {
        return std::size_t(y - area_.top) * std::size_t(area_.right - area_.left) + std::size_t(x - area_.left);
    }
    void add_spans(std::array<PixelPoint, 3> corners, std::vector<Span> &spans) const;

    Rectangle area_{};
    std::vector<Range> ranges_;
    std::vector<Crossing> sorted_;
};

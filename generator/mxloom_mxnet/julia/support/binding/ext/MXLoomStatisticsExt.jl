
# Loaded with Statistics, which Pkg installs from a registry and the package must not need.
module MXLoomStatisticsExt

using MXLoom: Element, NDArray, Region, Tensor, float_type, floated, reduction
using Statistics: Statistics, mean, var

Statistics.mean(x::Tensor; dims::Region=:) = reduction(mean, :mean, floated(Element(x)), dims)
Statistics.mean(f, x::Tensor; options...) = mean(f.(x); options...)

function Statistics.var(x::NDArray; corrected::Bool=true, dims::Region=:)
    center = mean(x; dims)
    count = length(x) ÷ max(length(center), 1)
    spread = mean(abs2, x .- center; dims)
    return corrected ? spread .* float_type(eltype(x))(count / (count - 1)) : spread
end

Statistics.std(x::NDArray; options...) = sqrt.(var(x; options...))

end

package AI::MXLoom::TestUtils::Random;

use v5.26;
use warnings;

use Exporter   qw(import);
use List::Util qw(min);

use AI::MXLoom ();
use AI::MXLoom::Idioms::Arguments;

use constant REQUIRED => AI::MXLoom::Idioms::Arguments::REQUIRED;

our @EXPORT_OK = qw(randint rand_shape_2d rand_shape_3d rand_shape_nd random_arrays rand_ndarray rand_sparse_ndarray);

sub randint {
    my ( $low, $high ) = @_;
    ( $low, $high ) = ( $low // 0, $high // 10 );
    return $high > $low ? $low + int rand $high - $low : $low;
}

sub _shape        { my @limits = @_; return [ map { randint( 1, ( $_ // 10 ) + 1 ) } @limits ] }
sub rand_shape_2d { my @limits = @_; return _shape( @limits[ 0, 1 ] ) }
sub rand_shape_3d { my @limits = @_; return _shape( @limits[ 0 .. 2 ] ) }
sub rand_shape_nd { my ( $rank, $limit ) = @_; return _shape( ($limit) x $rank ) }

sub random_arrays {
    my @shapes = @_;
    my @arrays = map { AI::MXLoom->random->normal( 0, 1, $_ )->aspdl } @shapes;
    return @arrays == 1 ? $arrays[0] : @arrays;
}

sub rand_ndarray {
    my ( $shape, $stype, $density, $dtype ) = @_;
    return AI::MXLoom->random->normal( 0, 1, $shape, dtype => $dtype ) if ( $stype // 'default' ) eq 'default';
    return ( rand_sparse_ndarray( $shape, $stype, density => $density, dtype => $dtype ) )[0];
}

sub rand_sparse_ndarray {
    my @arguments  = @_;
    my @parameters = ( shape => REQUIRED, stype => REQUIRED, density => rand, dtype => 'float32', distribution => 'uniform' );
    my %given      = AI::MXLoom::Idioms::Arguments::named( 'rand_sparse_ndarray', 2, \@parameters, @arguments );
    my $make       = { 'row_sparse uniform' => \&_rows, 'csr uniform' => \&_entries, 'csr powerlaw' => \&_power_law }
      ->{"$given{stype} $given{distribution}"}
      // AI::MXLoom::Error->throw( value => "there are no random $given{stype} arrays of the distribution '$given{distribution}'" );
    my $array = $make->( @given{qw(shape density dtype)} );
    return $array if !wantarray;
    return ( $array, [ map { $array->$_ } $given{stype} eq 'csr' ? qw(indptr indices data) : qw(data indices) ] );
}

sub _masked {
    my ( $shape, $mask_shape, $density, $dtype ) = @_;
    my $is_stored = AI::MXLoom->random->uniform( 0, 1, $mask_shape ) < $density;
    return ( AI::MXLoom->random->uniform( 0, 1, $shape ) * $is_stored )->astype($dtype);
}

sub _rows {
    my ( $shape, @rest ) = @_;
    return _masked( $shape, [ $shape->[0], (1) x $#{$shape} ], @rest )->tostype('row_sparse');
}

sub _entries {
    my ( $shape, @rest ) = @_;
    return _masked( $shape, $shape, @rest )->tostype('csr');
}

# Each row has an entry, and twice as many as the row before it while they last.
sub _power_law {
    my ( $shape, $density, $dtype ) = @_;
    my ( $rows, $columns ) = @{$shape};
    my $spare = int( $rows * $columns * $density ) - $rows;
    AI::MXLoom::Error->throw( value => "a density of $density leaves fewer than two entries for each row" ) if $spare < $rows;
    my ( $nd, @indptr, @indices ) = ( AI::MXLoom->nd, 0 );
    for my $row ( 1 .. $rows ) {
        my $count = min( 2**$row, $columns, $spare + 1 );
        $spare -= $count - 1;
        push @indptr,  $indptr[-1] + $count;
        push @indices, $nd->arange( 0, $count, dtype => 'int64' );
    }
    my $data = AI::MXLoom->random->uniform( 0.001, 1, [ $indptr[-1] ] );
    return $nd->sparse->from_csr( $data, $nd->concatenate( \@indices ), \@indptr, $shape, dtype => $dtype );
}

1;

__END__

=head1 NAME

AI::MXLoom::TestUtils::Random - random shapes and arrays for tests

=head1 FUNCTIONS

=head2 randint

A whole number from C<$low> up to C<$high>, without that; by default from 0 to 10.

=head2 rand_shape_2d, rand_shape_3d, rand_shape_nd

A shape with lengths from 1 to the given ones, or to 10. The last takes a rank and one limit.

=head2 random_arrays

A PDL of normal values for each shape.

=head2 rand_ndarray

    rand_ndarray( $shape, $stype, $density, $dtype )

=head2 rand_sparse_ndarray

    my ( $array, $parts ) = rand_sparse_ndarray( $shape, 'csr', density => 0.1, distribution => 'powerlaw' );

It also takes C<dtype>. By default the density is random, and the distribution of the entries is C<uniform>.

=cut

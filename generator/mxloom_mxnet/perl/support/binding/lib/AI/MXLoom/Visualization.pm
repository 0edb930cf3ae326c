package AI::MXLoom::Visualization;

use v5.26;
use warnings;

use JSON::PP   ();
use List::Util qw(product sum0 uniq);

use AI::MXLoom ();
use AI::MXLoom::Idioms::Arguments;
use AI::MXLoom::Visualization::Drawing;

use constant REQUIRED => AI::MXLoom::Idioms::Arguments::REQUIRED;

my @SHOWN_SETTINGS = qw(op_type pool_type act_type kernel stride num_filter num_hidden);

sub _nodes {
    my ( $symbol, $shapes ) = @_;
    my $internals = $symbol->get_internals;
    my $graph     = JSON::PP->new->decode( $internals->tojson );
    my @nodes     = @{ $graph->{nodes} };
    my %is_state  = map { $_ => 1 } @{ $symbol->list_auxiliary_states };
    for my $id ( keys @nodes ) {
        my $node = $nodes[$id];
        $node->{id}        = $id;
        $node->{is_state}  = $node->{op} eq 'null' && $is_state{ $node->{name} };
        $node->{is_weight} = $node->{is_state} || $node->{op} eq 'null' && $node->{name} =~ /(?:weight|bias|beta|gamma|parameters)\z/;
        $node->{sources}   = [ @nodes[ uniq map { $_->[0] } @{ $node->{inputs} } ] ];
    }
    return @nodes if !$shapes;
    my $found = $internals->infer_shape( shapes => $shapes )->outputs
      // AI::MXLoom::Error->throw( value => 'the given shapes do not determine all the others' );
    $nodes[ $graph->{heads}[$_][0] ]{shape} //= $found->[$_] for keys @{$found};
    return @nodes;
}

sub _sample_shape {
    my ($node) = @_;
    my ( undef, @lengths ) = @{ $node->{shape} // [] };
    return join 'x', @lengths;
}

sub _printable { my ($text) = @_; return $text =~ s/([^[:print:]])/sprintf '\x%02x', ord $1/ger }

sub print_summary {
    my ( undef, @arguments ) = @_;
    my @parameters = ( symbol => REQUIRED, shape => undef, line_length => 120, positions => [ 0.44, 0.64, 0.74, 1 ] );
    my %given      = AI::MXLoom::Idioms::Arguments::named( 'print_summary', 4, \@parameters, @arguments );
    my $width      = $given{line_length};
    my @ends       = map { int( $given{positions}[-1] <= 1 ? $_ * $width : $_ ) } @{ $given{positions} };
    my $show       = sub {
        my $line = q{};
        $line = sprintf '%-*.*s', $ends[$_], $ends[$_] - 1, $line . _printable( $_[$_] ) for keys @ends;
        say $line =~ s/\s+\z//r;
    };
    my ( $total, %counted ) = (0);
    say '_' x $width;
    $show->( 'Layer (type)', 'Output Shape', 'Param #', 'Previous Layer' );
    say '=' x $width;
    for my $node ( grep { !$_->{is_weight} } _nodes( @given{qw(symbol shape)} ) ) {
        my @weights = grep { $_->{is_weight} && !$_->{is_state} && !$counted{ $_->{id} }++ } @{ $node->{sources} };
        my $count   = sum0 map { product @{ $_->{shape} // [0] } } @weights;
        my ( $first, @others ) = map { $_->{name} } grep { !$_->{is_weight} } @{ $node->{sources} };
        $show->( "$node->{name}($node->{op})", _sample_shape($node), $count, $first // q{} );
        $show->( q{}, q{}, q{}, $_ ) for @others;
        say '_' x $width;
        $total += $count;
    }
    say "Total params: $total";
    say '_' x $width;
    return;
}

# Graphviz reads backslash escapes and entities in a string.
sub _quoted {
    my @lines = @_;
    return q{"} . join( '\n', map { _printable($_) =~ s/([\\"])/\\$1/gr =~ s/&/&amp;/gr } @lines ) . q{"};
}

sub plot_network {
    my ( undef, @arguments ) = @_;
    my @parameters = ( symbol => REQUIRED, title => 'plot', save_format => 'ps', shape => undef, node_attrs => {}, hide_weights => 1 );
    my %given      = AI::MXLoom::Idioms::Arguments::named( 'plot_network', 1, \@parameters, @arguments );
    my $is_shown   = sub { !( $given{hide_weights} && $_[0]{is_weight} ) };
    my @lines      = ('rankdir=BT');
    for my $node ( grep { $is_shown->($_) } _nodes( @given{qw(symbol shape)} ) ) {
        my $is_variable = $node->{op} eq 'null';
        my @settings    = map { "$_ $node->{attrs}{$_}" } grep { exists $node->{attrs}{$_} } @SHOWN_SETTINGS;
        my $label       = _quoted( $node->{name}, $is_variable ? () : $node->{op}, @settings );
        my %style = ( shape => $is_variable ? 'oval' : 'box', style => 'filled', fillcolor => $is_variable ? '#8dd3c7' : '#ffffb3', %{ $given{node_attrs} } );
        push @lines, "$node->{id} [label=$label " . join( q{ }, map { _quoted($_) . '=' . _quoted( $style{$_} ) } sort keys %style ) . ']';
        push @lines, map { "$_->{id} -> $node->{id} [label=" . _quoted( _sample_shape($_) ) . ']' } grep { $is_shown->($_) } @{ $node->{sources} };
    }
    my $source = join "\n", 'digraph ' . _quoted( $given{title} ) . ' {', ( map { "    $_" } @lines ), "}\n";
    return AI::MXLoom::Visualization::Drawing->new( $source, $given{save_format} );
}

1;

__END__

=head1 NAME

AI::MXLoom::Visualization - tables and drawings of graphs, as C<< mx->viz >>

=head1 FUNCTIONS

=head2 print_summary

    mx->viz->print_summary( $symbol, { data => [ 1, 3, 28, 28 ] }, $line_length, \@positions )

Prints each layer with a sample's shape, its trained parameters and the layers before it. Without shapes, nothing is
counted.

=head2 plot_network

    mx->viz->plot_network( $symbol, shape => \%shapes, save_format => 'png' )->render('network.png');

Gives an L<AI::MXLoom::Visualization::Drawing>. It also takes C<title>, C<node_attrs> and C<hide_weights>.

=cut
